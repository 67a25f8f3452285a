// Two sessions, the user's edits, interrupts and undos, in any order. Each write has content of its
// own, so a file shows who wrote it.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import fc from 'fast-check'
import t from '../support/tap.js'
import { runs, withTeardown } from '../support/random-edits.js'
import { jsonOf, Session, setUpTurns, undo } from '../support/turns.js'

const PATHS = ['a', 'b', 'c', 'd/a', 'd/b', 'd/e/a', 'f/a', 'g', 'h', 'i']
const ACTIONS = [
  ...Array(9).fill('agent'),
  ...Array(3).fill('user'),
  ...['undo', 'undo', 'redo', 'stop', 'stop', 'escape', 'interrupt'],
]
const anyAction = fc.noBias(
  fc.record({
    action: fc.constantFrom(...ACTIONS),
    who: fc.nat(1),
    path: fc.constantFrom(...PATHS),
    chance: fc.nat(11),
  }),
)

interface Agent {
  session: Session
  /** The prompt of the turn under way. */
  turn?: string
  /** A shell call has no `path`. */
  call?: { path?: string; end(): Promise<unknown> }
}

async function play(scope, actions) {
  const { repo } = setUpTurns(scope, { a: 'a', b: 'b', 'd/a': 'd' })
  const agents: Agent[] = ['s0', 's1'].map((id) => ({ session: new Session(repo, id) }))
  const read = (path) => (repo.exists(path) ? repo.read(path) : undefined)
  /** What the user wrote while no call could have, and what each turn wrote with no rival. */
  const [users, turns] = [new Set<string>(), new Map<string, string>()]
  const undone = new Set<string>()
  const claims = ({ call }: Agent, path) => call !== undefined && (call.path ?? path) === path
  const write = (path, content, chance) =>
    chance < 2 ? fs.rmSync(repo.path(path), { force: true }) : repo.write({ [path]: content })

  async function undoAndCheck(who: number, chance: number) {
    const options = [
      ...(chance % 2 ? ['--yes'] : []),
      ...(chance % 3 ? [] : ['--skip-edited']),
      ...(chance < 4 ? ['--session', `s${who}`] : []),
    ]
    const [picture, before] = [repo.picture(), PATHS.map(read)]
    const { status, error, data } = await undo(repo, ...options)
    if (status !== 0) {
      assert.match(
        error.code,
        /^(edited_since|turn_end_unknown|nothing_to_undo|unknown_checkpoint)$/,
        error.message,
      )
      assert.deepEqual(repo.picture(), picture, 'a refusal changed something')
      const missed = before.filter(
        (content) => turns.has(content!) && !undone.has(turns.get(content!)!),
      )
      if (error.code === 'nothing_to_undo' && chance >= 4) assert.deepEqual(missed, [])
      return
    }
    undone.add(data.turn.prompt)
    const listed = options.includes('--yes') ? data.uncertain.map(({ path }) => path) : []
    for (const [at, path] of PATHS.entries()) {
      const [then, now] = [before[at]!, read(path)!]
      if (users.has(then) && now !== then)
        assert.ok(listed.includes(repo.path(path)), `the user's ${path} went unasked`)
      if (turns.get(now) !== data.turn.prompt) continue
      assert.ok(data.leftAlone.includes(path), `the agent's ${path} stays unnamed`)
      assert.ok(options.includes('--skip-edited') || now !== then, `the agent's ${path} stays`)
    }
    if (chance % 4 === 1) {
      assert.equal((await jsonOf(repo, 'redo')).status, 0)
      assert.deepEqual(repo.picture(), picture, 'redo did not bring all back')
      return
    }
    // Whoever undoes a turn has stopped its agent.
    for (const agent of agents.filter(({ turn }) => turn === data.turn.prompt))
      agent.turn = agent.call = undefined
  }

  for (const [at, { action, who, path, chance }] of actions.entries()) {
    const [agent, other] = [agents[who]!, agents[1 - who]!]
    const { session, call } = agent
    if (action === 'user') {
      write(path, `user ${at}`, chance)
      if (!agents.some((each) => claims(each, path))) users.add(`user ${at}`)
    } else if (action === 'undo') {
      await undoAndCheck(who, chance)
    } else if (action === 'redo') {
      await jsonOf(repo, 'redo')
    } else if (action === 'agent') {
      if (!agent.turn) await session.prompt((agent.turn = `turn ${at}`))
      const input = chance % 2 ? { file_path: path } : undefined
      agent.call ??= { path: input && path, end: await session.start(input && 'Write', input) }
      const written = agent.call.path ?? path
      write(written, `agent ${at}`, chance)
      if (!claims(other, written)) turns.set(`agent ${at}`, agent.turn)
      if (chance % 3 === 0) continue
      await agent.call.end()
      agent.call = undefined
    } else if (agent.turn) {
      if (action === 'stop') await call?.end()
      if (action !== 'escape') await session.send(action === 'stop' ? 'Stop' : 'Interrupt')
      agent.turn = agent.call = undefined
    }
  }
}

t.test('no undo takes what is not its own, or hides what it leaves', async (t) => {
  const anyActions = fc.array(anyAction, { minLength: 40, maxLength: 50 })
  await fc.assert(
    fc.asyncProperty(anyActions, (actions) => withTeardown((scope) => play(scope, actions))),
    runs(12),
  )
  t.pass()
})
