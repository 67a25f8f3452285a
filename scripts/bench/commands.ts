// Every other command, through each interface that offers it. A command that fails stops the run.
import { strict as assert } from 'node:assert'
import { worktreeHooks } from '../../src/agents/hook-commands.js'
import { packageFile } from '../../src/system/package.js'
import { shellQuoted as quote } from '../../src/system/shell-word.js'
import { cli, type Data, mcp, sdk, type Tool, type Values } from './drivers.js'
import { type Figures, type Plan, SLOW_ROUNDS } from './figures.js'
import { backgroundWork } from './hop.js'
import { command } from './product.js'
import type { Ran } from './shell.js'
import type { Workload } from './workload.js'

export type Face = 'CLI' | 'SDK' | 'MCP'
type Call = (tool: Tool, name: string, values?: Values) => Promise<Data>

/** Those whose job is to go through everything on record. Once is enough to see their cost. */
const THOROUGH = {
  hyperion: ['recover', 'doctor', 'gc'],
  hop: ['export', 'report', 'doctor', 'gc'],
}

export async function timeCommands(
  workload: Workload,
  figures: Figures,
  { rounds }: Plan,
  faces: Face[],
  prefix = '',
): Promise<void> {
  for (const face of faces) {
    const { offers, call, close } = await (face === 'CLI' ? cli : face === 'SDK' ? sdk : mcp)(
      workload,
    )
    const timing =
      (record: (name: string, ms: number) => void): Call =>
      async (tool, name, values = {}) => {
        if (!offers(tool, name)) return undefined
        const { ms, data } = await call(tool, name, values)
        record(`${prefix}${face}: ${tool} ${name}`, ms)
        return data
      }
    await figures.repeat(Math.min(rounds, SLOW_ROUNDS), 2, async (record) => {
      await hyperionRound(workload, timing(record))
      await hopRound(workload, timing(record))
    })
    if (offers('hop', 'push')) {
      await withRemote(workload, () =>
        figures.repeat(Math.min(rounds, SLOW_ROUNDS), 1, (record) =>
          publishingRound(workload, timing(record)),
        ),
      )
    }
    for (const tool of ['hyperion', 'hop'] as const) {
      for (const name of THOROUGH[tool])
        await timing((label, ms) => figures.add(label, ms))(tool, name)
    }
    await close()
  }
}

async function hyperionRound(workload: Workload, call: Call): Promise<void> {
  const take = async (): Promise<string> => (await call('hyperion', 'checkpoint')).checkpointId
  const id = await take()
  await workload.attempt()
  assert.equal((await call('hyperion', 'status', { id })).modified.length, 10)
  for (const name of ['diff', 'patch', 'rehydrate']) await call('hyperion', name, { id })
  await call('hyperion', 'list')
  await call('hyperion', 'discard', { id: await take() })
  await call('hyperion', 'rollback', { id })
  await call('hyperion', 'redo')
  await call('hyperion', 'rollback', { id })
  await call('hyperion', 'promote', { id })
  await call('hyperion', 'run', { command: ['true'] })
  await workload.assertClean()
}

async function hopRound(workload: Workload, call: Call): Promise<void> {
  const begin = (): Promise<Data> =>
    call('hop', 'begin', { prompt: 'task' }).finally(() => backgroundWork(workload))
  const [{ workspace, attempt }, other] = [await begin(), await begin()]
  const [state, rival] = [attempt.id, other.attempt.id]
  const made = await workload.attempt(workspace)
  const checkpoint = (await call('hop', 'checkpoint', { state })).state.id
  await workload.attempt(workspace)
  await call('hop', 'restore', { checkpoint })
  await call('hop', 'prompt', { from: state, prompt: 'more' })
  await call('hop', 'check', { state, command: ['true'] })
  const proposal = (await call('hop', 'propose', { state, summary: 'edit' })).proposal.id
  for (const name of ['state', 'diff']) await call('hop', name, { state: proposal })
  for (const name of ['env', 'compare'])
    await call('hop', name, name === 'env' ? { state } : { attempt: [state, rival] })
  for (const name of ['board', 'history', 'graph']) await call('hop', name)
  await call('hop', 'land', { proposal, command: ['true'] })
  workload.assertApplied(made)
  await call('hop', 'why', { path: `${made.created}:1` })
  await call('hop', 'refresh', { state: rival })
  await call('hop', 'complete', { state, summary: 'done' })
  await call('hop', 'cancel', { state: rival })
  for (const name of ['undo', 'sync-git', 'status', 'init']) await call('hop', name)
  await workload.assertClean()
}

async function publishingRound(workload: Workload, call: Call): Promise<void> {
  const { shell, root } = workload
  const { workspace, attempt } = await call('hop', 'begin', { prompt: 'task' })
  await backgroundWork(workload)
  const state = attempt.id
  const made = await workload.attempt(workspace)
  await call('hop', 'propose', { state, summary: 'edit' })
  await call('hop', 'branch', { name: `bench/${state}`, state })
  await call('hop', 'accept', { proposal: state })
  assert.equal((await call('hop', 'sync')).status, 'synced')
  await call('hop', 'complete', { state, summary: 'done' })
  await call('hop', 'push')
  await shell.run(root, 'git reset -q --hard HEAD^')
  assert.equal((await call('hop', 'pull')).how, 'fast_forward')
  workload.assertApplied(made)
  await workload.attempt()
  assert.equal((await call('hop', 'capture')).paths.length, 12)
  await shell.run(root, 'git push -q bench main')
  const { attempts } = await call('hop', 'run', { prompt: 'task', command: ['true'] })
  await call('hop', 'cancel', { state: attempts[0].attempt.id })
  await backgroundWork(workload)
  await workload.assertClean()
}

/** The remote is on this disk, so that what is timed is ours. */
async function withRemote({ shell, root }: Workload, action: () => Promise<void>): Promise<void> {
  const remote = quote(`${root}.remote`)
  await shell.run(
    root,
    `git clone -q --bare . ${remote} && git remote add bench ${remote} && git fetch -q bench main && git branch -u bench/main && git config hop.autoPush false`,
  )
  await action()
  await shell.run(root, `git remote remove bench && rm -rf ${remote}`)
}

/** The hooks that call `git hop`. Hyperion's is timed with its other commands. */
export async function timeHopHooks(
  workload: Workload,
  figures: Figures,
  { rounds }: Plan,
): Promise<void> {
  const { shell, root } = workload
  const hook = (payload: object): Promise<Ran> =>
    shell.run(
      root,
      `${worktreeHooks().hooks[0]!.command} <<<${quote(JSON.stringify({ cwd: root, ...payload }))}`,
    )
  await figures.repeat(Math.min(rounds, SLOW_ROUNDS), 2, async (record) => {
    const { ms, stdout } = await hook({ hook_event_name: 'WorktreeCreate', name: 'task' })
    record('hook: WorktreeCreate', ms)
    await backgroundWork(workload)
    record(
      'hook: WorktreeRemove',
      (await hook({ hook_event_name: 'WorktreeRemove', worktree_path: stdout })).ms,
    )
    assert.deepEqual((await command<Data>(workload, 'git hop board')).data.attempts, [])
    record(
      'hook: post-checkout',
      (await shell.run(root, `sh ${quote(packageFile('hooks', 'post-checkout'))} HEAD HEAD 1`)).ms,
    )
  })
}
