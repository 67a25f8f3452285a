import t from '../../support/tap.js'
import { TOKEN } from '../../support/attempts.js'
import { failure, hopAt, working } from '../../support/hop-sdk.js'
import { setUp } from '../../support/landing.js'

t.test('a name is made from the prompt, and no two open attempts have one name', async (t) => {
  const { repo } = setUp(t)
  const hop = hopAt(repo)
  for (const [prompt, name] of [
    ['Please add retries to the HTTP client', 'add-retries-http'],
    ['add retries to the http server', 'add-retries-http-2'],
    ["Réparer l'accès, R_12ab", 'réparer-laccès'],
    [`${TOKEN} leaks`, 'redacted-leaks'],
    ['--- !', 'task'],
  ]) {
    t.equal((await hop.begin({ prompt })).attempt.name, name)
    await hop.cancel({ state: name })
  }
  for (const name of ['', 'a b', '-x', 'R_12', 'at_x', 'x'.repeat(65), TOKEN]) {
    const { code, message } = await failure(hop.begin({ prompt: 'p', name }))
    t.same([code, message.includes(TOKEN)], ['bad_name', false])
  }
  const racing = await Promise.allSettled([1, 2].map(() => working(repo, 'task', {})))
  t.same(racing.map(({ reason }) => reason?.code).sort(), ['name_in_use', undefined])
  t.equal((await hop.state({ state: 'task' })).state.kind, 'prompt', 'it means the newer one')
  const rival = await hop.prompt({ from: 'task', newAttempt: true, prompt: 'Otherwise' })
  t.equal(rival.attempt.name, 'task-2')
})

t.test('a name, a session and a landed commit each work as an id', async (t) => {
  const { repo } = setUp(t)
  const hop = hopAt(repo)
  // A name that is also the start of an id.
  const { attempt, workspace } = await hop.begin({ prompt: 'p', name: 'a', session: 'chat 1' })
  repo.cd(workspace).write({ new: '1\n' })
  t.match((await hop.diff({ state: 'a' })).files, [{ path: 'new' }])
  await hop.check({ state: 'chat 1', command: ['true'] })
  const { state } = await hop.land({ state: 'a', summary: 'New' })
  for (const given of ['a', 'chat 1', state.commit, state.commit.slice(0, 9)]) {
    t.same(await hop.path({ state: given }), { name: 'a', workspace }, given)
    t.equal((await hop.state({ state: given })).state.attemptId, attempt.id)
    t.equal((await hop.history({ state: given })).states[0].id, state.id)
    t.equal((await hop.undo({ state: given })).undone.id, state.id)
  }
  repo.cd(workspace).write({ new: 'unsaved\n' })
  await hop.restore({ checkpoint: 'a' })
  await hop.gc({ all: true })
  t.equal(repo.sh('cat "$(git hop path a)/new"'), '1', 'a parked workspace comes back')
  t.match(await failure(hop.path({ state: 'typo' })), { message: "no attempt or state 'typo'" })
})

t.test("the morning's board and summary, and clearing several attempts at once", async (t) => {
  const { repo } = setUp(t)
  const hop = hopAt(repo)
  for (const name of ['one', 'two', 'idle', 'broken', 'dropped']) await working(repo, name)
  await failure(hop.land({ state: 'one', summary: 'One', command: ['false'] }))
  await hop.land({ state: 'one', command: ['true'] })
  await hop.land({ state: 'two', summary: 'Two' })
  await hop.undo({ state: 'two' })
  await failure(hop.check({ state: 'broken', command: ['false'] }))
  await hop.cancel({ state: 'dropped' })

  const board = repo.git('hop', 'board')
  t.match(board, /^Needs you\n {2}broken [^]*\nWorking\n {2}idle [^]*\nLanded\n {2}one, two\n/)
  t.match(board, /4 attempts, 1 failing, 2 landed$/)
  t.match(await hop.state({ state: 'one' }), {
    state: { verdict: 'passed' },
    evidence: [{ exitCode: 0 }, { exitCode: 1, superseded: true }],
  })
  t.match(
    repo.git('hop', 'history', '--since', '8h'),
    /✓ +One\n[^]*2 landed +one, two\n1 undone +two\n1 cancelled +dropped\n2 still open +idle, broken$/,
  )
  for (const since of ['yesterday', '2020-01-01']) {
    t.same((await hop.history({ since })).summary.landed, ['one', 'two'], since)
  }
  for (const since of ['soonish', '', '2099-01-01']) {
    t.equal((await failure(hop.history({ since }))).exitCode, 2, since)
  }
  await hop.undo({ state: (await hop.history()).states[0].id })
  t.same((await hop.history({ since: '8h' })).summary.undone, [], 'the undo was taken back')
  const second = Math.floor(Date.now() / 1000) + 1
  await new Promise((resolve) => setTimeout(resolve, second * 1000 - Date.now() + 5))
  t.match(await hop.history({ since: `@${second} +0000` }), {
    states: { length: 0 },
    summary: { landed: { length: 0 }, open: ['idle', 'broken'] },
  })

  t.equal(repo.json('hop', 'cancel', 'idle', 'typo').status, 1)
  t.equal((await hop.board()).attempts.length, 4, 'a mistyped name ends nothing')
  t.match(repo.hop('complete', 'one', 'two').attempts, [
    { attempt: { status: 'completed', summary: 'One' } },
    { attempt: { status: 'completed', summary: 'Two' } },
  ])
  repo.hop('cancel', 'idle', 'broken')
  t.same((await hop.board()).attempts, [])
})
