import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import t from 'tap'
import { launchChromium } from '../../../scripts/browser.js'
import { assertRefused, landed, setUp } from '../../support/landing.js'
import { addStates } from '../../support/many-states.js'

const browser = await launchChromium()
t.teardown(() => browser.close())

/** Opens the repository's report. Any error on the page, or any request from it, fails the test. */
async function opened(t, repo, options = {}) {
  const file = `${repo.env.HOME}/report.html`
  fs.writeFileSync(file, repo.git('hop', 'report'))
  const page = await browser.newPage({
    viewport: { width: 1400, height: 900 },
    offline: true,
    ...options,
  })
  const url = pathToFileURL(file).href
  page.on(
    'request',
    (request) => request.url().startsWith(url) || t.fail(`requested ${request.url()}`),
  )
  page.on('pageerror', (error) => t.error(error))
  page.on('console', (message) => t.fail(message.text()))
  await page.goto(url)
  return page
}

async function choose(page, id: string) {
  await page.click(`main a[href="#${id}"]`)
  return shown(page, id)
}

async function shown(page, id: string) {
  await page.waitForSelector(`main a[href="#${id}"][aria-current]`, { state: 'attached' })
  return page.innerText('article')
}

t.test('the prompt, diff and evidence of a state or an attempt are a click away', async (t) => {
  const { repo } = setUp(t)
  const first = repo.hop('begin', '--agent', 'bot', 'change line five')
  const workspace = repo.cd(first.workspace)
  workspace.sh('sed -i 5s/.*/five/ a')
  const { state, proposal } = workspace.hop(
    'land',
    '--summary',
    'Five',
    '--',
    'echo',
    'all',
    'fine',
  )
  workspace.hop('complete', '--summary', 'Done')
  const open = repo.hop('begin', 'still at it')
  repo.cd(open.workspace).write({ b: 'not saved\n' })
  const page = await opened(t, repo)

  t.equal(await page.locator('main .row svg .node').count(), 5)
  t.match(await shown(page, state.id), /Five[^]*change line five[^]*echo all fine[^]*line 5\nfive/)
  t.equal(await page.getAttribute('.added .number:nth-child(2)', 'data-n'), '5')
  await page.click('.evidence summary')
  t.equal(await page.innerText('.evidence pre'), 'all fine\n')
  await page.click(`article .ref[href="#${proposal.id}"]`)
  t.match(await shown(page, proposal.id), 'landed as')
  t.match(await choose(page, open.attempt.id), /still at it[^]*merges cleanly[^]*not saved/)
  await page.goBack()
  await shown(page, proposal.id)
  await page.keyboard.press('ArrowDown')
  t.match(await shown(page, first.prompt.id), 'change line five')
  t.notMatch(await page.content(), repo.root, 'it names no absolute path')

  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor')
  const light = await background()
  await page.emulateMedia({ colorScheme: 'dark' })
  t.not(await background(), light, "it follows the system's theme")
  await page.click('.theme')
  t.equal(await background(), light, 'and the button')

  await page.setViewportSize({ width: 390, height: 800 })
  await page.click('.close')
  await choose(page, state.id)
  t.ok(await page.isVisible('.patch'), 'on a phone too')
  t.equal(await page.evaluate('document.documentElement.scrollWidth'), 390)
})

t.test('markup in a prompt, name, path, output or diff shows as text', async (t) => {
  const { sandbox } = setUp(t)
  const markup = (where: string) =>
    `<!--<script></script><img src=x onerror=alert(1)>"'&amp;${where}`
  const repo = sandbox.repo({ a: '' }, '<b>name')
  repo.git('switch', '-qc', '<i>branch')
  const begun = repo.hop('begin', '--agent', markup('agent'), markup('prompt'))
  const workspace = repo
    .cd(begun.workspace)
    .write({ [markup('path')]: `${markup('diff')}\u202e\n` })
  workspace.json('hop', 'check', '--', 'sh', '-c', 'echo "$0"output; false', markup(''))
  const { proposal } = workspace.hop('propose', '--summary', markup('summary'))
  workspace.ok('git', ['hop', 'complete', '--summary', 'x', '--stdin'], markup('answer'))
  const page = await opened(t, repo)

  await choose(page, proposal.id)
  const text = await page.textContent('article')
  for (const where of ['agent', 'prompt', 'path', 'diff\\u202e', 'output', 'summary', 'answer']) {
    t.ok(text.includes(markup(where)), where)
  }
  t.match(await page.textContent('.banner'), '<b>name<i>branch')
  t.equal(await page.locator('img, b, i').count(), 0)
  t.equal(await page.locator('script').count(), 2)
})

t.test('credentials are left out, and what is too large says where to see it', async (t) => {
  const { repo } = setUp(t)
  const token = `ghp_${'a1B2'.repeat(9)}`
  const { id } = landed(
    repo,
    `echo ${token} >b; seq 20000 >long; printf '\\0' >blob; mkdir z; cd z; touch $(seq 300)`,
  )
  const page = await opened(t, repo)
  t.notMatch(await page.content(), token)
  t.match(
    await shown(page, id),
    /303 files[^]*\[REDACTED\][^]*A binary[^]*And 103 more files; see git hop diff A_/,
  )
  await page.click('.file summary:has-text("long")')
  t.match(await page.innerText('.file:has-text("long") .note'), 'Too long to show in full')
})

t.test('a thousand states take a few Git processes, and can be searched', async (t) => {
  const { repo } = setUp(t)
  await addStates(repo, 1100)
  const trace = `${repo.env.HOME}/trace`
  const page = await opened(t, repo.withEnv({ GIT_TRACE: trace }))
  t.ok(fs.readFileSync(trace, 'utf8').match(/built-in: git/g)!.length < 10)
  t.equal(await page.locator('main .row').count(), 1000)
  t.match(await page.innerText('.graph header'), 'the newest 1000 states')
  const last = (await page.getAttribute('main .row:last-child', 'href')).slice(1)
  t.match(await choose(page, last), /Make module \d+ faster/)

  await page.keyboard.press('/')
  await page.keyboard.insertText('ACCEPTED src/m3.js faster')
  const found = page.locator('main .row:visible', { hasText: 'Tune module 123' })
  const left = await page.locator('main .row:visible').count()
  t.ok(left > 0 && left < 50, `${left} are left`)
  t.match(
    await choose(page, (await found.getAttribute('href')).slice(1)),
    /npm test[^]*export const v0 = 123/,
  )
})

t.test('--open writes a private file and hands it to the browser', async (t) => {
  const { repo } = setUp(t)
  repo.hop('init')
  const home = repo.cd(repo.env.HOME)
  fs.writeFileSync(home.path('browser'), '#!/bin/sh\nln -s "$1" "$HOME/opened"\n', { mode: 0o755 })
  const file = repo.withEnv({ BROWSER: home.path('browser') }).sh('umask 0; git hop report --open')
  t.equal(fs.statSync(file).mode & 0o777, 0o600)
  while (!home.exists('opened')) await sleep(20)
  t.match(home.read('opened'), /^<!doctype html>/)
  t.equal(repo.git('status', '--porcelain'), '')
  assertRefused(
    t,
    repo.withEnv({ BROWSER: 'no-such-browser' }).json('hop', 'report', '--open'),
    'no_browser',
    1,
  )
})
