// Remakes docs/report.png from a made-up project. Given a folder, it keeps the project there.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { reportDocument } from '../src/cli/report/document.js'
import { launchChromium } from './browser.js'
import { playStory } from './screenshot/story.js'

const kept = process.argv[2]
const folder = kept ?? mkdtempSync(join(tmpdir(), 'hop-screenshot-'))
const browser = await launchChromium()
try {
  const page = await browser.newPage({
    viewport: { width: 1440, height: 1000 },
    locale: 'en-US',
    timezoneId: 'UTC',
  })
  await page.setContent(reportDocument(await playStory(folder)))
  await page.screenshot({ path: 'docs/report.png' })
} finally {
  await browser.close()
  if (!kept) rmSync(folder, { recursive: true, force: true })
}
