import t from '../../support/tap.js'
import { failure, hopAt, working } from '../../support/hop-sdk.js'
import { assertSettled, snapshot } from '../../support/landing.js'
import { subjects, TOKEN, withRemote } from '../../support/remotes.js'

function reviewed(t) {
  const { repo, remote } = withRemote(t)
  repo.git('config', 'hop.review', 'true')
  const hop = hopAt(repo)
  /** Lands as an agent would, and returns the id of the proposal that then waits. */
  const submit = async (state: string, command?: string[]) => {
    const error = await failure(hop.land({ state, summary: `Add ${state}`, command }))
    if (error.code !== 'awaiting_review') throw new Error(error.message)
    return error.data.proposal.id
  }
  const waiting = async () => (await hop.status()).awaitingReview
  return { repo, remote, hop, submit, waiting }
}

t.test('work is checked and waits, and an approval lands it without later edits', async (t) => {
  const { repo, remote, hop, waiting } = reviewed(t)
  const { ws } = await working(repo, 'tidy')
  const before = snapshot(repo)
  const failed = await failure(hop.land({ state: 'tidy', summary: 'Tidy', command: ['false'] }))
  t.same([failed.exitCode, await waiting()], [22, []], 'what fails does not come up for review')
  t.equal((await failure(hop.accept({ state: 'tidy' }))).exitCode, 25)
  const { status, stderr } = ws.run('git', ['hop', 'land', '--', 'true'])
  t.equal(status, 25)
  t.match(stderr, "'tidy' passed its check, and waits for review")
  t.notMatch(stderr, 'approve', 'the agent is not told how to approve')

  ws.write({ later: 'unread\n' })
  await hop.propose({ state: 'tidy', summary: 'Later' })
  await hop.complete({ state: 'tidy' })
  await hop.gc({ all: true, forget: true })
  t.same([snapshot(repo), subjects(remote)], [before, ['first']])
  t.match(repo.git('hop', 'board'), /^Needs you\n {2}tidy [^]*later edits[^]*git hop approve R_/)

  t.match(repo.run('git', ['hop', 'approve', 'tidy']), { status: 0, stderr: /'tidy' landed/ })
  t.same(subjects(remote), ['Tidy', 'first'])
  t.same([repo.exists('tidy'), repo.exists('later'), await waiting()], [true, false, []])
  assertSettled(t, repo)
  t.equal((await failure(hop.approve({ names: ['tidy'] }))).code, 'nothing_to_approve')
})

t.test("a proposal's id approves that proposal or nothing", async (t) => {
  const { repo, hop, submit, waiting } = reviewed(t)
  const { ws } = await working(repo, 'tidy')
  const read = await submit('tidy')
  await hop.complete({ state: 'tidy' })
  const followUp = await hop.prompt({ from: 'tidy', prompt: 'More' })
  t.not(followUp.workspace, ws.root)
  repo.cd(followUp.workspace).write({ more: '' })
  const newer = await submit('tidy')
  t.same(await waiting(), ['tidy'], "a follow-up's proposal takes the place of the first")
  t.match(await failure(hop.approve({ names: [read] })), { code: 'newer_proposal', exitCode: 23 })
  for (const options of [{}, { all: true, names: [newer] }, { names: [newer, 'typo'] }]) {
    await failure(hop.approve(options))
  }
  t.notOk(repo.exists('tidy'))
  t.equal((await hop.approve({ names: [newer, 'tidy'] })).landed.length, 1)
  t.ok(repo.exists('more'))
})

t.test('of all that wait, those that can land do, and a conflict is reviewed anew', async (t) => {
  const { repo, hop, submit, waiting } = reviewed(t)
  const tasks = { one: { b: '1\n' }, clash: { b: '2\n' }, shy: { shy: '' }, last: { last: '' } }
  for (const [name, files] of Object.entries(tasks)) {
    await working(repo, name, files)
    await submit(name, name === 'shy' ? ['grep', '-q', 'b', 'b'] : undefined)
  }
  const { status, stderr } = repo.run('git', ['hop', 'approve', '--all'])
  t.equal(status, 20)
  t.match(stderr, /'one' landed[^]*'last' landed[^]*'shy' did not land[^]*'clash' did not land/)
  t.same(subjects(repo), ['Add last', 'Add one', 'first'])
  t.same(await waiting(), ['shy'], "the agent's own check ran again, on the newer work")

  const resolving = repo.cd((await hop.path({ state: 'clash' })).workspace).write({ b: 'both\n' })
  const board = repo.git('hop', 'board')
  t.same(board.match(/^ {2}clash .*/gm), ['  clash  Make clash'], 'one card, under its own name')
  t.match(board, 'resolving a conflict')
  t.equal(resolving.json('hop', 'land', '--summary', 'Both', '--', 'true').status, 25)
  await hop.cancel({ state: 'shy' })
  await hop.approve({ all: true })
  t.same([subjects(repo)[0], repo.read('b'), repo.exists('shy')], ['Both', 'both\n', false])
})

t.test("a credential in the agent's check is not stored, and is asked for again", async (t) => {
  const { repo, hop, submit } = reviewed(t)
  await working(repo, 'tidy')
  await submit('tidy', ['true', TOKEN])
  await hop.complete({ state: 'tidy' })
  t.equal(repo.run('grep', ['-r', TOKEN, '.git/hop']).status, 1)
  await working(repo, 'other')
  await submit('other')
  t.equal((await failure(hop.approve({ all: true }))).code, 'check_not_stored')
  t.same([repo.exists('tidy'), repo.exists('other')], [false, true])
  await hop.approve({ all: true, command: ['true'] })
  t.ok(repo.exists('tidy'))
  t.equal((await failure(hop.path({ state: 'tidy' }))).code, 'attempt_finished', 'and is freed')
})

t.test('with hop.land=branch, no branch is made before the approval', async (t) => {
  const { repo, remote, hop, submit, waiting } = reviewed(t)
  repo.git('config', 'hop.land', 'branch')
  await working(repo, 'tidy')
  await submit('tidy')
  t.equal(remote.git('branch', '--format=%(refname:short)'), 'main')
  const [{ branch }] = (await hop.approve({ all: true })).landed
  t.same([subjects(remote, branch.name), await waiting()], [['Add tidy', 'first'], []])
  t.ok((await hop.land({ state: 'tidy' })).alreadyLanded, 'it is not reviewed twice')

  await hop.complete({ state: 'tidy' })
  t.match(
    repo.git('hop', 'board'),
    `Branches\n  tidy  ${branch.name}  pushed, and not yet in origin/main`,
  )
  t.equal((await hop.state({ state: branch.commit })).state.name, 'tidy')
  repo.git('push', '-q', 'origin', `${branch.name}:main`)
  t.same((await hop.board()).branches, [], 'the board lists a branch until the upstream has it')
})

t.test('what waits is not forgotten, though its agent then fails', async (t) => {
  const { repo, hop } = reviewed(t)
  const command = ['sh', '-c', 'touch new; git hop land --summary New']
  t.equal((await failure(hop.run({ prompt: 'Tidy', command }))).code, 'agent_failed')
  t.same((await hop.gc({ all: true, forget: true })).forgotten, [])
  await hop.approve({ names: ['tidy'] })
  t.ok(repo.exists('new'))
})

t.test("a proposal's diff includes what has landed only on another branch", async (t) => {
  const { repo, hop, submit } = reviewed(t)
  repo.git('branch', 'side')
  const { ws } = await working(repo, 'tidy')
  await failure(hop.land({ state: 'tidy', summary: 'Tidy', onto: 'side' }))
  await hop.approve({ all: true })
  ws.write({ more: '' })
  t.match((await hop.diff({ state: await submit('tidy') })).files, [
    { path: 'more' },
    { path: 'tidy' },
  ])
})
