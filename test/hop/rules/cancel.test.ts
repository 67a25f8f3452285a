import t from '../../support/tap.js'
import { failure, hopAt, working } from '../../support/hop-sdk.js'
import { assertSettled, setUp } from '../../support/landing.js'
import { subjects, withRemote } from '../../support/remotes.js'
import { until } from '../../support/until.js'

t.test('no command lands or revives cancelled work, and each gives the reason', async (t) => {
  const { repo, remote } = withRemote(t)
  const hop = hopAt(repo)
  const { ws } = await working(repo, 'tidy')
  const { id: state } = (await hop.propose({ state: 'tidy', summary: 'Tidy' })).proposal
  repo.hop('cancel', state, '--reason', 'We keep the mess')
  const agent = hopAt(ws)
  const calls = {
    complete: () => agent.complete({ summary: 'Done' }),
    land: () => agent.land({ command: ['true'] }),
    'land, by id': () => hop.land({ state }),
    'land, with a summary': () => agent.land({ summary: 'Again' }),
    accept: () => agent.accept(),
    branch: () => agent.branch({ name: 'topic', push: true }),
    propose: () => agent.propose({ summary: 'Again' }),
    check: () => agent.check({ command: ['true'] }),
    prompt: () => agent.prompt({ prompt: 'Go on' }),
    approve: () => hop.approve({ names: ['tidy'] }),
  }
  const told = {
    code: 'cancelled',
    exitCode: 23,
    message: "'tidy' was cancelled: We keep the mess",
  }
  for (const [name, call] of Object.entries(calls)) t.match(await failure(call()), told, name)
  t.same([repo.exists('tidy'), remote.git('rev-list', '--all', '--count')], [false, '1'])

  ws.write({ more: '' })
  t.equal((await agent.checkpoint()).state.kind, 'checkpoint', 'saving is never refused')
  const anew = await hop.prompt({ from: 'tidy', prompt: 'After all' })
  await hop.land({ state: anew.attempt.name, summary: 'Tidy' })
  t.same([subjects(remote), repo.exists('more')], [['Tidy', 'first'], true])
})

t.test('an agent that has changed nothing yet is still told the reason', async (t) => {
  const { repo } = setUp(t)
  const hop = hopAt(repo)
  const first = await hop.begin({ prompt: 'Tidy', session: 's' })
  await hop.cancel({ state: 's', reason: 'Not now' })
  const next = await hop.begin({ prompt: 'Other', session: 's' })
  t.not(next.workspace, first.workspace)
  t.same(next.notes, ["'tidy' was cancelled: Not now"])
  const late = hopAt(repo.cd(first.workspace).write({ new: '' }))
  t.match(await failure(late.land({ summary: 'Tidy' })), { data: { reason: 'Not now' } })
})

t.test('a completed attempt can be cancelled while its proposal could land', async (t) => {
  const { repo } = setUp(t)
  const hop = hopAt(repo)
  await working(repo, 'tidy')
  await hop.propose({ state: 'tidy', summary: 'Tidy' })
  await hop.complete({ state: 'tidy' })
  await hop.gc({ all: true })
  await hop.cancel({ state: 'tidy' })
  t.equal((await failure(hop.land({ state: 'tidy' }))).code, 'cancelled')
})

t.test('a reconciliation is cancelled with the work in it', async (t) => {
  const { repo } = setUp(t)
  const hop = hopAt(repo)
  const byId = await working(repo, 'one', { b: '1\n' })
  const byName = await working(repo, 'two', { b: '2\n' })
  repo.write({ b: 'mine\n' }).commit()
  for (const [{ id }, given] of [
    [byId, byId.id],
    [byName, 'two'],
  ] as const) {
    const { data } = await failure(hop.land({ state: id, summary: 'Change b' }))
    const resolving = repo.cd(data.reconciliation.workspace).write({ b: 'both\n' })
    await hop.cancel({ state: given })
    const late = hopAt(resolving).land({ summary: 'Both', command: ['true'] })
    t.equal((await failure(late)).code, 'cancelled')
    t.equal((await failure(hop.land({ state: id }))).code, 'cancelled')
  }
  t.same((await hop.board()).attempts, [])
})

t.test('a hung check shows in board and status, and cancel ends it', async (t) => {
  const { repo } = setUp(t)
  const hop = hopAt(repo)
  await working(repo, 'hung')
  await working(repo, 'next')
  const land = (...words) => repo.start('git-hop', ['land', '--summary', 'Add', ...words]).done
  const hung = land('hung', '--', 'sh', '-c', 'touch ~/on; sleep 300')
  await until(() => repo.exists('../home/on'))
  const next = land('next', '--', 'true')
  await until(() => repo.hop('status').queue.entries.length === 2)
  for (const view of ['board', 'status']) {
    t.match(
      repo.git('hop', view),
      /1\. +hung +checking.*\n +2\. +next +waiting.*\n.*300, running for \d/,
    )
  }
  await hop.cancel({ state: 'hung', reason: 'Too slow' })
  t.match(await hung, { status: 23, stderr: "'hung' was cancelled: Too slow" })
  t.equal((await next).status, 0)
  t.same([repo.exists('hung'), repo.exists('next')], [false, true])
  assertSettled(t, repo)
})

t.test('a reconciliation that is cancelled alone says that the work remains', async (t) => {
  const { repo } = setUp(t)
  await working(repo, 'tidy', { b: '1\n' })
  repo.write({ b: 'mine\n' }).commit()
  const { data } = await failure(hopAt(repo).land({ state: 'tidy', summary: 'Tidy' }))
  const { stderr } = repo.cd(data.reconciliation.workspace).run('git', ['hop', 'cancel'])
  t.match(stderr, /only the reconciliation.*'git hop cancel tidy'/)
})
