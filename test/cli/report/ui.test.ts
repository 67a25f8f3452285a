import { once } from 'node:events'
import fs from 'node:fs'
import { createServer, request } from 'node:http'
import type { AddressInfo } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import t from '../../support/tap.js'
import { assertRefused, assertSettled, LINES, setUp } from '../../support/landing.js'
import { addStates } from '../../support/many-states.js'
import {
  attempt,
  choose,
  listedIds,
  openPage,
  playTurn,
  sdkOf,
  shown,
  startUi,
} from '../../support/page.js'

/** Presses an action's button, and returns the text of its preview. */
async function preview(page, label: string): Promise<string> {
  await page.click(`aside .action:has-text("${label}")`)
  await page.waitForSelector('dialog .confirm, dialog .callout')
  return page.innerText('dialog')
}

/** Confirms the open preview, and returns what the page then reports. */
async function confirm(page): Promise<string> {
  await page.click('dialog .confirm')
  const text = await page.innerText('.notice:has(.mark)')
  await page.evaluate("document.querySelector('.notice')?.remove()")
  return text
}

function send(
  url: string,
  { body = undefined, headers = {}, method = body ? 'POST' : 'GET' } = {},
) {
  return new Promise<{ status: number; text: string }>((resolve, reject) => {
    const sent = request(url, { method, headers, agent: false }, async (response) =>
      resolve({ status: response.statusCode, text: (await response.toArray()).join('') }),
    )
    sent.on('error', reject).end(typeof body === 'object' ? JSON.stringify(body) : body)
  })
}

async function ask(url: string, path: string, body) {
  return JSON.parse(
    (await send(url + path, { body, headers: { origin: new URL(url).origin } })).text,
  )
}

async function leaveForReview(repo, state: string, summary: string, command?: string[]) {
  const error = await sdkOf(repo)
    .land({ state, summary, command })
    .catch((error) => error)
  if (error.code !== 'awaiting_review') throw error
  return error.data.proposal
}

t.test('a person watches attempts, and approves, cancels and undoes', async (t) => {
  const { repo, sandbox } = setUp(t)
  repo.git('config', 'hop.review', 'true')
  const { url, child, done } = await startUi(t, repo)
  const page = await openPage(t, url)
  t.match(await page.innerText('.welcome'), 'git hop begin')
  t.notOk(repo.exists('.git/hop'), 'looking sets nothing up')

  const work = await attempt(repo, 'change <b>five</b>')
  await shown(page, work.id)
  work.workspace.sh('sed -i 5s/.*/five/ a')
  t.equal(await page.innerText('aside .added'), 'five', 'an unsaved edit shows')

  t.test('an update leaves alone what the reader has done', async (t) => {
    await page.click('.file summary')
    work.workspace.write({ b: 'more\n' })
    await page.waitForSelector('aside .added:has-text("more")')
    t.match(await page.innerText('.file:not([open]) :focus'), /^a\b/)
  })

  t.test('approve lands the proposal that was shown, and no other', async (t) => {
    await leaveForReview(repo, work.id, 'Five')
    t.match(await preview(page, 'Approve'), /merges cleanly[^]*five[^]*git hop approve R_/)
    t.equal(repo.read('a'), LINES, 'a preview does nothing')
    work.workspace.write({ c: 'slipped in\n' })
    const newer = await leaveForReview(repo, work.id, 'Five, and more')
    t.match(await confirm(page), /failed[^]*newer proposal/)
    t.equal(repo.read('a'), LINES)

    work.workspace.write({ later: 'not proposed\n' })
    await page.waitForSelector('aside .added:has-text("not proposed")')
    const text = await preview(page, 'Approve')
    t.match(text, new RegExp(`edited since[^]*slipped in[^]*${newer.id}`))
    t.notMatch(text, 'not proposed')
    t.match(await confirm(page), /Landed\sFive, and more/)
    t.equal(repo.git('rev-parse', 'HEAD^{tree}'), newer.tree)
    assertSettled(t, repo)
  })

  t.test('cancel tells the agent why', async (t) => {
    t.match(await preview(page, 'Cancel attempt'), /never land[^]*landed already stays/)
    await page.keyboard.press('Escape')
    await preview(page, 'Cancel attempt')
    const reason = '--all; $(touch oops) <i>enough</i>'
    await page.fill('dialog input', reason)
    t.match(await confirm(page), 'Cancelled')
    t.match(work.workspace.json('hop', 'land', '--summary', 'More').error.message, reason)
    await page.waitForSelector('.card', { state: 'detached' })
    t.equal(await page.locator('b, i').count(), 0)
  })

  t.test('undo reverts a landing, after showing a change of plan', async (t) => {
    const landing = (await sdkOf(repo).state()).state
    await choose(page, landing.id, 'Board')
    t.match(
      await preview(page, 'Undo landing'),
      /no check is run[^]*five\nline 5[^]*git hop undo A_/i,
    )
    repo.git('config', 'hop.check', 'test -f a')
    await page.click('dialog .confirm')
    t.match(await page.innerText('dialog:has(.confirm)'), /changed since you looked[^]*test -f a/)
    t.not(repo.read('a'), LINES)
    t.match(await confirm(page), 'Undone')
    t.equal(repo.read('a'), LINES)
    assertSettled(t, repo)
    await page.waitForSelector('aside .pill:text-is("undone")')
    t.equal(await page.locator('aside .action').count(), 0)
  })

  t.test("the queue shows the running check's output, and cancel stops it", async (t) => {
    const slow = await attempt(repo, 'slow tests', 'echo slow >b')
    const script = `echo '<b>first</b>'; read go <'${repo.env.HOME}/go'; echo second; sleep 600`
    repo.sh('mkfifo ~/go')
    const landing = slow.workspace.start('git-hop', [
      'land',
      '--summary',
      'Slow',
      '--',
      'sh',
      '-c',
      script,
    ])
    t.teardown(() => (landing.child.kill(), landing.done))
    await page.waitForSelector('.running pre:has-text("<b>first</b>")')
    repo.sh('echo >~/go')
    await page.waitForSelector('.running pre:has-text("second")')
    await choose(page, slow.id)
    t.match(await preview(page, 'Cancel attempt'), 'is stopped')
    await confirm(page)
    t.not((await landing.done).status, 0)
    await page.waitForSelector('.running', { state: 'detached' })
    t.equal(repo.read('b'), 'b\n')
  })

  t.test('a preview warns of a push, and of an undo that cannot be made', async (t) => {
    sandbox.at(sandbox.dir).git('clone', '-q', '--bare', repo.root, 'remote')
    repo.sh('git remote add origin ../remote; git fetch -q; git branch -qu origin/main')
    const undo = { action: 'undo', id: (await sdkOf(repo).state()).state.id }
    t.match(JSON.stringify(await ask(url, 'preview', undo)), "then pushed to 'origin/main'")
    repo.write({ c: 'mine\n' }).commit()
    t.match((await ask(url, 'preview', undo)).error, { code: 'conflict', message: "'c'" })
  })

  t.test('Ctrl-C ends the server and its action, and the page says so', async (t) => {
    const last = await attempt(repo, 'the last', 'echo last >b')
    const script = 'test ! -f moved || { echo "pid $$"; exec sleep 600; }'
    await leaveForReview(repo, last.id, 'Last', ['sh', '-c', script])
    const head = repo.write({ moved: '' }).commit()
    await page.click('.card:has-text("waits for review")')
    t.match(await preview(page, 'Approve'), `its agent's check: ${script}`)
    await page.click('dialog .confirm')
    const [pid] = /\d+/.exec(await page.innerText('.running pre:has-text("pid")'))
    child.kill('SIGINT')
    t.equal((await done).status, 0)
    t.throws(() => process.kill(Number(pid), 0), { code: 'ESRCH' })
    t.equal(repo.git('rev-parse', 'HEAD'), head)
    t.match(await page.innerText('.problems .callout'), 'server has stopped')
  })
})

t.test('a preview is true of reconciliations, other branches and a busy checkout', async (t) => {
  const { repo } = setUp(t)
  const hop = sdkOf(repo)
  repo.git('branch', 'release')
  const first = await attempt(repo, 'first', 'echo first >b')
  const second = await attempt(repo, 'second', 'echo second >b')
  const waits = await attempt(repo, 'waits', 'echo waits >a')
  await hop.land({ state: first.id, summary: 'First' })
  const { url } = await startUi(t, repo)
  const offer = async (action: string, id: string) =>
    (await ask(url, 'preview', { action, id })).data
  const act = async (action: string, id: string) =>
    ask(url, 'act', { action, id, seen: (await offer(action, id)).seen })

  await t.rejects(hop.land({ state: second.id, summary: 'Second' }), { code: 'conflict' })
  const reconciliation = (await hop.board()).attempts.find(({ reconciles }) => reconciles)
  await act('cancel', reconciliation.attempt.id)
  await t.rejects(hop.land({ state: second.id }), { code: 'cancelled' }, 'the source goes with it')

  repo.sh('echo staged >c; git add c')
  const { state } = await hop.land({ state: waits.id, summary: 'Waits' })
  t.match(
    await (await openPage(t, url)).innerText('.listing .callout'),
    /reach main[^]*git hop sync/,
  )
  repo.write({ a: 'mine\n' }).commit()
  await hop.sync().catch(() => {})
  t.equal((await offer('undo', state.id)).preview.question, 'Drop this landing?')
  t.ok((await act('undo', state.id)).ok)
  t.equal(repo.read('a'), 'mine\n')

  repo.git('config', 'hop.review', 'true')
  first.workspace.write({ more: '' })
  const { data } = await hop
    .land({ state: first.id, summary: 'More', onto: 'release' })
    .catch((error) => error)
  for (const { files } of [
    (await offer('approve', data.proposal.id)).preview.diff,
    await hop.diff({ state: data.proposal.id }),
    await hop.diff({ state: first.id }),
  ]) {
    t.same(
      files.map(({ path }) => path),
      ['b', 'more'],
      'all that this branch lacks',
    )
  }
  const row = (await hop.board()).attempts.find(({ review }) => review)
  t.match(row, { branch: 'refs/heads/release', paths: ['b', 'more'] })
})

t.test('turns are listed, undone and redone where Hop has never been used', async (t) => {
  const { repo } = setUp(t)
  playTurn(repo, 'first <i>turn</i>', { b: 'by the agent\n', made: 'new\n' })
  const { url, child } = await startUi(t, repo)
  const page = await openPage(t, url)
  t.match(await page.innerText('aside:has(.patch)'), /first <i>turn<\/i>[^]*by the agent[^]*made/)
  const [first, ...steps] = await listedIds(page)
  t.equal(steps.length, 2)
  const stepDiffs = [await choose(page, steps[0]), await choose(page, steps[1])]
  t.equal(
    stepDiffs.filter((text) => text.includes('by the agent')).length,
    1,
    'a step has its own diff',
  )

  repo.write({ c: 'by the user\n' })
  await choose(page, first)
  t.match(await preview(page, 'Undo turn'), /remove +made[^]*restore +b[^]*rollback --turn/)
  repo.write({ made: 'edited by the user\n' })
  await page.click('dialog .confirm')
  t.match(await page.innerText('dialog:has(.confirm)'), /changed since you looked[^]*'made'/)
  t.equal(repo.read('b'), 'by the agent\n')
  repo.write({ made: 'new\n' })
  await page.keyboard.press('Escape')
  await preview(page, 'Undo turn')
  t.match(await confirm(page), 'Undone')
  t.equal(repo.git('status', '--porcelain'), ' M c')

  t.match(await preview(page, 'Redo turn'), /made[^]*git hyperion redo/)
  t.match(await confirm(page), 'Redone')
  t.same(
    [repo.read('b'), repo.read('made'), repo.read('c')],
    ['by the agent\n', 'new\n', 'by the user\n'],
  )

  playTurn(repo, 'cut short', { a: 'half done\n' }, { ends: false })
  await page.click('.turn:has-text("cut short")')
  await page.waitForSelector('aside h2:has-text("cut short")')
  t.match(await preview(page, 'Undo turn'), /end[^]*restore +a[^]*--yes/)
  await confirm(page)
  t.equal(repo.read('a'), LINES)
  t.notOk(repo.exists('.git/hop'))

  const locks = () =>
    fs.readFileSync('/proc/locks', 'utf8').match(new RegExp(`FLOCK.* ${child.pid} `))
  while (process.platform === 'linux' && locks()) await sleep(50)
  t.equal(repo.json('hyperion', 'checkpoint').stderr, '', 'an open page holds up no command')
})

t.test('only the page itself is served', async (t) => {
  const { repo } = setUp(t)
  const work = await attempt(repo, 'a private prompt', 'echo x >b')
  const { url } = await startUi(t, repo)
  const { origin, port, pathname } = new URL(url)
  const action = { action: 'cancel', id: work.id }
  const body = { ...action, seen: (await ask(url, 'preview', action)).data.seen }
  const status = async () => (await sdkOf(repo).export()).attempts[0].status

  const refused: [string, object][] = [
    [`${origin}/`, {}],
    [`${origin}/events`, {}],
    [`${origin}/act`, { body, headers: { origin } }],
    [`${origin}//act`, { body, headers: { origin } }],
    [`${origin}/${'x'.repeat(32)}/act`, { body, headers: { origin } }],
    [`${origin}${pathname.slice(0, -2)}/act`, { body, headers: { origin } }],
    [`${url}act`, { body }],
    [`${url}act`, { body, headers: { origin: 'null' } }],
    [`${url}act`, { body, headers: { origin: 'http://127.0.0.1:1' } }],
    [
      `${url}act`,
      { body, headers: { origin: `http://other.test:${port}`, host: `other.test:${port}` } },
    ],
    [`${url}act`, { method: 'OPTIONS', headers: { origin: 'http://other.test' } }],
    [`${url}events`, { headers: { origin: 'http://other.test' } }],
    [url, { headers: { host: `other.test:${port}` } }],
  ]
  for (const [address, options] of refused)
    t.equal((await send(address, options)).status, 403, JSON.stringify([address, options]))
  t.equal((await send(`${url}act?${new URLSearchParams(body)}`)).status, 404, 'a GET does nothing')

  const site = createServer((_, response) => response.end('<!doctype html>')).listen(0, '127.0.0.1')
  t.teardown(() => site.close().closeAllConnections())
  await once(site, 'listening')
  const other = await openPage(t, `http://127.0.0.1:${(site.address() as AddressInfo).port}/`)
  other.removeAllListeners()
  await other.evaluate(
    ([url, body]) =>
      fetch(`${url}act`, { method: 'POST', mode: 'no-cors', body })
        .catch(() => {})
        .then(() => {}),
    [url, JSON.stringify(body)],
  )
  t.equal(await status(), 'open', 'nor does another site that has the token')

  const bad: [string, unknown][] = [
    ['act', '{'],
    ['act', 'null'],
    ['act', { ...body, reason: 'x'.repeat(70_000) }],
    ['act', { ...body, action: 'gc' }],
    ['act', { ...body, action: 'constructor' }],
    ['act', { ...body, id: '--all' }],
    ['act', { ...body, id: [work.id] }],
    ['act', action],
    ['diff', { from: 'HEAD', to: '--output=x' }],
    ['toString', {}],
  ]
  for (const [path, sent] of bad) t.equal((await ask(url, path, sent)).error.code, 'bad_request')
  t.equal((await ask(url, 'act', { ...body, seen: 'other' })).error.code, 'preview_outdated')
  t.equal(await status(), 'open')
  t.ok((await ask(url, 'act', body)).ok, 'the same request from the page works')
  t.equal(await status(), 'cancelled')

  if (process.platform === 'linux') {
    const listening = new RegExp(
      `(\\w+):${Number(port).toString(16).padStart(4, '0')} 0+:0000 0A`,
      'i',
    )
    t.equal(listening.exec(fs.readFileSync('/proc/net/tcp', 'utf8'))[1], '0100007F', 'on loopback')
  }
  assertRefused(t, repo.json('hop', 'ui', '--port', port), 'port_unavailable', 1)
  assertRefused(t, repo.json('hop', 'ui', '--port', '70000'), 'usage', 2)
})

t.test('--open keeps the token out of the arguments of the browser', async (t) => {
  const { repo } = setUp(t)
  repo.sh(`printf '#!/bin/sh\\nln -s "$1" ~/opened\\n' >~/browser; chmod +x ~/browser`)
  const home = repo.cd(repo.env.HOME)
  const { url } = await startUi(t, repo.withEnv({ BROWSER: home.path('browser') }), '--open')
  while (!home.exists('opened')) await sleep(20)
  const file = fs.readlinkSync(home.path('opened'))
  t.equal(fs.statSync(file).mode & 0o777, 0o600)
  const page = await openPage(t, 'about:blank')
  page.removeAllListeners('request')
  await page.goto(`file://${file}`, { waitUntil: 'commit' })
  await page.waitForSelector('.welcome')
  t.equal(page.url(), url)
  t.notOk(fs.existsSync(file))
})

t.test('with 1,000 states and 30 attempts, an update costs what changed', async (t) => {
  const { repo } = setUp(t)
  const attempts = []
  for (let n = 0; n < 30; n++) {
    attempts.push(await attempt(repo, `task ${n}`))
    // The first three conflict with each other, which only Git can tell.
    attempts[n].workspace.write({ [n < 3 ? 'b' : `file-${n}`]: `${n}\n` })
  }
  await addStates(repo, 1000, { differentTrees: 50 })
  const trace = `${repo.env.HOME}/trace`
  const { url } = await startUi(t, repo.withEnv({ GIT_TRACE: trace }))
  const page = await openPage(t, url)
  await shown(page, attempts[0].id)
  t.equal(await page.locator('.card').count(), 30)

  const changes = async (change: () => Promise<unknown>) => {
    await page.evaluate("for (const item of document.querySelectorAll('.item')) item.isOld = true")
    fs.writeFileSync(trace, '')
    await change()
    const redrawn = await page.$$eval(
      '.item',
      (items) => items.filter((item) => !item['isOld']).length,
    )
    return { redrawn, git: fs.readFileSync(trace, 'utf8').match(/(?<=built-in: git )\S+/g) ?? [] }
  }
  const edited = await changes(async () => {
    attempts[9].workspace.write({ another: 'x\n' })
    await page.waitForSelector('.card:has-text("2 files")')
  })
  t.ok(edited.redrawn < 30 && edited.git.length <= 2, JSON.stringify(edited))
  t.notOk(edited.git.includes('merge-tree'), 'no merge is made again')

  await page.keyboard.press('2')
  t.equal(await page.locator('main .row').count(), 1000)
  const saved = await changes(async () => {
    const { state } = await sdkOf(repo).checkpoint({ state: attempts[9].id })
    await page.waitForSelector(`main a[href="#${state.id}"]`)
  })
  t.ok(saved.redrawn === 1 && saved.git.length <= 4, JSON.stringify(saved))
})
