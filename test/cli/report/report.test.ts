import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import t from '../../support/tap.js'
import { assertRefused, landed, LINES, setUp } from '../../support/landing.js'
import { addStates } from '../../support/many-states.js'
import { attempt, choose, listedIds, openPage, playTurn, sdkOf, shown } from '../../support/page.js'

async function opened(t, repo) {
  const file = `${repo.env.HOME}/report.html`
  fs.writeFileSync(file, repo.git('hop', 'report'))
  return openPage(t, pathToFileURL(file).href, { offline: true })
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

  t.match(await shown(page, open.attempt.id), /Next[^]*git hop/, 'an attempt has a next step')
  t.match(
    await choose(page, state.id, 'Graph'),
    /Five[^]*change line five[^]*echo all fine[^]*line 5\nfive/,
  )
  t.equal(await page.locator('.lines .node').count(), 5)
  t.equal(await page.locator('.action').count(), 0, 'a file can do nothing')
  t.equal(await page.getAttribute('.added .number:nth-child(2)', 'data-n'), '5')
  await page.click('.check summary')
  t.equal(await page.innerText('.check pre'), 'all fine\n')
  await page.click(`article .ref[href="#${proposal.id}"]`)
  t.match(await shown(page, proposal.id), 'landed as')
  await choose(page, state.id)
  await page.goBack()
  await shown(page, proposal.id)
  await page.keyboard.press('ArrowDown')
  t.match(await shown(page, first.prompt.id), 'change line five')
  t.match(
    await choose(page, open.attempt.id, 'Board'),
    /still at it[^]*merges cleanly[^]*not saved/,
  )
  t.notMatch(await page.content(), repo.root, 'it names no absolute path')

  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor')
  const light = await background()
  await page.emulateMedia({ colorScheme: 'dark' })
  t.not(await background(), light, "it follows the system's theme")
  await page.click('.theme')
  t.equal(await background(), light, 'and the button')
  await page.reload()
  t.equal(await background(), light, 'which is remembered')

  await page.setViewportSize({ width: 390, height: 800 })
  await page.click('.close')
  await choose(page, state.id)
  t.ok(await page.isVisible('.patch'), 'on a phone too')
  t.equal(await page.evaluate('document.documentElement.scrollWidth'), 390)
  t.match(await page.innerText('.banner .when'), String(new Date().getFullYear()))
  await page.keyboard.press('Escape')
  t.notOk(await page.isVisible('.patch'), 'Escape closes the details')
  t.equal(await page.getAttribute(':focus', 'href'), `#${state.id}`)
  await page.clock.setFixedTime(Date.now() + 3.5 * 86_400_000)
  await page.reload()
  t.equal(await page.textContent('.card .age'), '3d ago', 'an old report says so')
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

  await choose(page, proposal.id, 'Graph')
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
    await choose(page, id),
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
  await page.keyboard.press('2')
  t.equal(await page.locator('main .row').count(), 1000)
  t.match(await page.innerText('.heading'), 'the newest 1000 states')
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

t.test('a page with nothing on it says how to begin', async (t) => {
  const { repo } = setUp(t)
  await sdkOf(repo).init()
  t.match(await (await opened(t, repo)).innerText('.welcome'), 'git hop begin')
})

t.test('in a project with some history', async (t) => {
  const key = (seed: string) =>
    `-----BEGIN RSA PRIVATE KEY-----\n${`${seed.repeat(16)}\n`.repeat(4)}-----END RSA PRIVATE KEY-----\n`
  const { repo } = setUp(t, {
    a: LINES,
    crlf: 'one\ntwo\n',
    dos: 'x\r\ny\r\n',
    link: '-- text\n',
    keys: key('Qz9x'),
    moved: LINES.toUpperCase(),
  })
  const hop = sdkOf(repo)
  const kinds = await attempt(
    repo,
    'odd files',
    `sed -i 's/$/\\r/' crlf; sed -i s/y/z/ dos; ln -sf a link; mv moved renamed; mkdir z; cd z; touch $(seq 250)`,
    'claude-worker-with-a-very-long-name-1',
  )
  kinds.workspace.write({ keys: '', pem: `${key('aB3/')}after the key\n` })
  const landing = (await hop.land({ state: kinds.id, summary: 'Odd files' })).state
  await hop.complete({ state: kinds.id, summary: 'Done' })
  const regret = await attempt(
    repo,
    'a mistake',
    'echo x >mistake',
    'claude-worker-with-a-very-long-name-2',
  )
  const undone = (await hop.land({ state: regret.id, summary: 'Mistake' })).state
  await hop.complete({ state: regret.id, summary: 'Done' })
  await hop.undo()
  const noisy = await attempt(repo, 'noisy tests', 'sed -i 1s/.*/noisy/ a')
  const noise = "seq -f 'ok %g - a test that handles an error' 200"
  const check = (state, script) =>
    hop.check({ state, command: ['sh', '-c', script] }).catch(() => {})
  await check(noisy.id, noise + '; ' + noise)
  await check(noisy.id, `${noise}; echo not ok - the needle; ${noise}; false`)
  const flaky = await attempt(repo, 'flaky tests', 'sed -i 1s/.*/flaky/ a')
  for (let run = 0; run < 2; run++) await check(flaky.id, `! mkdir '${repo.env.HOME}/ran'`)
  flaky.workspace.write({ 'only-in-workspace': '' })
  const page = await opened(t, repo)
  const file = (path: string) =>
    page.locator('.file', { has: page.locator(`summary .path:text-is("${path}")`) })

  t.test('output opens at the failure, and scrolls with the arrow keys', async (t) => {
    await choose(page, noisy.id)
    t.equal(await page.innerText('.failure'), 'not ok - the needle\n')
    const [line, box] = [
      await page.locator('.failure').boundingBox(),
      await page.locator('.check pre').boundingBox(),
    ]
    t.ok(box.y < line.y && line.y < box.y + box.height, 'it is in view')
    await page.click('.failure')
    const top = await page.$eval('.check pre', (pre) => pre.scrollTop)
    await page.keyboard.press('ArrowDown')
    while ((await page.$eval('.check pre', (pre) => pre.scrollTop)) <= top) await sleep(20)
    t.equal(new URL(page.url()).hash, `#${noisy.id}`)
    await page.click('.check:not([open]) summary')
    t.match(await page.innerText('.check .note'), `git hop state ${noisy.name} --json`)
  })

  t.test('a link may give a short id, a name, a commit or a finished attempt', async (t) => {
    const links = [
      [landing.id.slice(0, 10), landing.id],
      [noisy.id.slice(0, 11), noisy.id],
      [kinds.id, landing.id],
      [flaky.name, flaky.id],
      [kinds.name, landing.id],
      [undone.commit.slice(0, 10), undone.id],
    ]
    for (const [given, id] of links) {
      await page.evaluate(`location.hash = '${given}'`)
      await shown(page, id)
      t.equal(await page.getAttribute('[aria-current]', 'href'), `#${id}`, given)
    }
    await page.evaluate("location.hash = 'A_'")
    t.match(await shown(page, 'A_'), /could be any of these[^]*A_/)
    await page.evaluate("location.hash = 'gone%zz'")
    t.match(await shown(page, 'gone%zz'), 'holds nothing called')
  })

  t.test('the filter finds every path, and the keys go on from it', async (t) => {
    const filter = async (word: string) => {
      await page.fill('nav input', word)
      return listedIds(page)
    }
    await page.keyboard.press('1')
    t.same(await filter('only-in-workspace'), [flaky.id])
    await page.keyboard.press('ArrowDown')
    t.equal(await page.getAttribute(':focus', 'href'), `#${flaky.id}`)
    await shown(page, flaky.id)
    t.ok((await filter('z/99')).includes(landing.id), 'after the 200th file')
    t.ok((await filter('moved')).includes(landing.id), "a rename's old path")
    await page.keyboard.press('Enter')
    await shown(page, landing.id)
    await page.keyboard.press('/')
    await page.keyboard.press('Escape')
    await page.keyboard.press('ArrowDown')
    t.equal(await page.getAttribute(':focus', 'aria-current'), 'true', 'focus follows')
    t.equal(await page.locator('main .item:not([tabindex="-1"])').count(), 1, 'one tab stop')
  })

  t.test('a diff says what the lines alone would not', async (t) => {
    await choose(page, landing.id)
    t.match(await file('crlf').innerText(), 'Only line endings change')
    t.equal(await file('crlf').locator('.added .crlf').count(), 2)
    t.equal(await file('crlf').locator('.removed .crlf').count(), 0)
    t.notMatch(await file('dos').innerText(), 'CRLF')
    t.match(await file('link').innerText(), 'Was a regular file, and is now a symlink')
    t.same(await file('link').locator('.code').allInnerTexts(), ['-- text', 'a'])
    const last = file('pem').locator('.added', { hasText: 'after the key' })
    t.equal(await last.locator('.number').nth(1).getAttribute('data-n'), '7')
    t.same(
      await file('keys').locator('.removed .code').allInnerTexts(),
      Array(6).fill('[REDACTED]'),
    )
    t.notMatch(await page.content(), /aB3\/|Qz9x/)
  })

  t.test('the lists tell things apart', async (t) => {
    const row = (id: string) => page.locator(`main a[href="#${id}"]`)
    t.match(await row(undone.id).innerText(), 'undone')
    t.notMatch(await row(landing.id).innerText(), 'undone')
    const end = await row(undone.id).locator('.agent > :last-child').boundingBox()
    const whole = await row(undone.id).locator('.agent').boundingBox()
    t.ok(end.width > 0 && end.x + end.width <= whole.x + whole.width + 1, "a long name's end shows")
    await page.keyboard.press('1')
    t.match(await page.innerText('.listing'), /2 .*conflict with each other/)
    await choose(page, flaky.headId, 'Graph')
    await page.click('.task .checkpoint')
    await page.waitForSelector('.check')
    t.equal(await page.locator('article .mark.bad').count(), 0, 'a failure that has since passed')
  })
})

t.test('diff leaves out what the attempt has landed already', async (t) => {
  const { repo } = setUp(t)
  const hop = sdkOf(repo)
  const { state, workspace } = await attempt(repo, 'two parts', 'echo one >b')
  const paths = async (state: string) => (await hop.diff({ state })).files.map(({ path }) => path)
  const first = await hop.land({ state, summary: 'One' })
  t.same(await paths(state), [])
  workspace.write({ c: 'two\n' })
  const second = await hop.land({ state, summary: 'Two' })
  workspace.write({ a: 'three\n' })
  t.same(await paths(state), ['a'])
  t.same(await paths(first.proposal.id), ['b'])
  t.same(await paths(second.proposal.id), ['c'])
})

t.test("an agent's turns are no part of a report", async (t) => {
  const { repo } = setUp(t)
  await sdkOf(repo).init()
  playTurn(repo, 'a private thought', { a: 'an unsaved edit\n' })
  t.notMatch(repo.git('hop', 'report'), /a private thought|an unsaved edit/)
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
