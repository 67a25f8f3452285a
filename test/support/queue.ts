// Landings that wait in the queue, in this process or in their own.
import { begin } from '../../src/hop/commands/begin.js'
import { init } from '../../src/hop/commands/init.js'
import { land } from '../../src/hop/commands/land.js'
import { propose } from '../../src/hop/commands/propose.js'
import { openProject } from '../../src/hop/open-project.js'
import { withTurn } from '../../src/hop/queue/place.js'
import { queueView } from '../../src/hop/views/queue.js'
import { LocalStatusReader } from '../../src/worktree/status/local-status.js'
import type { Place } from './sandbox.js'
import { until } from './until.js'

export function hostOf(repo: Place) {
  return { cwd: repo.root, env: repo.env, statusReader: new LocalStatusReader({ watch: false }) }
}

/** One proposal for each script, in attempts named `t0`, `t1` and so on, as their summaries are. */
export async function proposals(repo: Place, scripts: string[], prefix = 't') {
  const ids: string[] = []
  await init(hostOf(repo))
  const project = await openProject(hostOf(repo))
  for (const [index, script] of scripts.entries()) {
    const name = prefix + index
    const { workspace, attempt } = await begin(hostOf(repo), { prompt: name, name })
    repo.cd(workspace).sh(script)
    ids.push((await propose(project, { state: attempt.id, summary: name })).proposal.id)
  }
  return ids
}

export async function queueOf(repo: Place) {
  return queueView(await openProject(hostOf(repo)))
}

/** Starts each landing once the one before has joined, and lets none have the turn until all have. */
export async function lineUp<T>(repo: Place, starts: (() => T)[]) {
  const project = await openProject(hostOf(repo))
  const ticket = { attemptId: null, stateId: null, title: 'the test', branch: '', batchKey: null }
  const started: T[] = []
  await withTurn(project, { ...ticket, kind: 'pull' }, async () => {
    for (const start of starts) {
      started.push(start())
      await until(() => queueView(project).entries.length > started.length)
    }
  })
  return started
}

/** Lands in this process. Gives the result or the error, with `code` and what was printed. */
export async function landHere(repo: Place, state: string, options = {}) {
  let output = ''
  const onOutput = (text: string) => (output += text)
  const outcome = await land(await openProject(hostOf(repo)), { state, onOutput, ...options }).then(
    (landed) => ({ ...landed, code: 'landed' }),
    ({ code, message, data }) => ({ ...data, code, message }),
  )
  return { ...outcome, output }
}

export async function landTogether(repo: Place, ids: string[], options = {}) {
  return Promise.all(
    await lineUp(
      repo,
      ids.map((id) => () => landHere(repo, id, options)),
    ),
  )
}

/** Sets a `hop.check` that notes the files `f*` of each run. Returns a way to read those notes. */
export function countRuns(repo: Place, check = 'true') {
  repo.write({ '../home/runs': '' })
  repo.git('config', 'hop.check', `echo $(ls | grep ^f) >> ~/runs; ${check}`)
  return () => repo.read('../home/runs').split('\n').slice(0, -1)
}
