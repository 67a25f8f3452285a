// Remakes the pictures of docs/ui.md from a made-up project. Given a folder, it keeps the project there.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { reportDocument } from '../src/cli/report/document.js'
import { launchChromium } from './browser.js'
import { playStory } from './screenshot/story.js'

const kept = process.argv[2]
const folder = kept ?? mkdtempSync(join(tmpdir(), 'hop-screenshot-'))
const { hop, root, env, startSlowLanding } = await playStory(folder)
const browser = await launchChromium()
const ui = spawn(resolve('bin/git-hop'), ['ui'], { cwd: root, env })
try {
  const [address] = await once(ui.stdout, 'data')
  const view = { viewport: { width: 1440, height: 900 }, locale: 'en-US', timezoneId: 'UTC' }
  const report = await browser.newPage(view)
  await report.setContent(reportDocument(await hop.report()))
  await report.click('.tab:has-text("Graph")')
  await report.click('.row.accepted')
  await report.waitForSelector('aside .pill.accepted')
  await report.screenshot({ path: 'docs/report.png' })

  const finishLanding = startSlowLanding()
  const live = await browser.newPage(view)
  await live.goto(String(address).trim())
  await live.waitForSelector('.running pre:has-text("404")')
  await live.click('.card:has-text("waits for review")')
  await live.waitForSelector('aside .primary')
  await live.screenshot({ path: 'docs/ui.png' })
  await finishLanding()
} finally {
  ui.kill()
  await browser.close()
  if (!kept) rmSync(folder, { recursive: true, force: true })
}
