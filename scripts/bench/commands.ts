// Every other command, through each interface that offers it. A command that fails stops the run.
import { strict as assert } from 'node:assert'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import type { HyperionWorkspace } from '../../src/index.js'
import { shellQuoted as quote } from '../../src/system/shell-word.js'
import { type Figures, type Plan, timed } from './figures.js'
import { backgroundWork } from './hop.js'
import { command, hopSdk, hyperionSdk } from './product.js'
import type { Workload } from './workload.js'

export type Face = 'CLI' | 'SDK' | 'MCP'
type Tool = 'hop' | 'hyperion'
type Values = Record<string, string | string[]>
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- each command has its own shape
type Data = any
type Call = (tool: Tool, name: string, values?: Values) => Promise<Data>

const AS_OPTIONS = ['summary']

const HYPERION_METHODS: Record<
  string,
  (workspace: HyperionWorkspace, id?: string) => Promise<unknown>
> = {
  checkpoint: async (workspace) => ({ checkpointId: await workspace.snapshot() }),
  status: (workspace, id) => workspace.status(id),
  diff: (workspace, id) => workspace.diff(id),
  patch: (workspace, id) => workspace.exportPatch(id),
  list: (workspace) => workspace.list(),
  rollback: (workspace, id) => workspace.rollback(id),
  redo: (workspace) => workspace.redo(),
  promote: (workspace, id) => workspace.promote(id),
  discard: (workspace, id) => workspace.discard(id!),
  run: (workspace) => workspace.runAttempt(() => {}),
  rehydrate: (workspace, id) => workspace.rehydrateAttempt(id!),
  recover: (workspace) => workspace.recoverAttempts(),
  doctor: (workspace) => workspace.doctor(),
  gc: (workspace) => workspace.gc(),
}

/** Those whose job is to go through everything on record. Once is enough to see their cost. */
export const THOROUGH = {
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
    await figures.repeat(Math.min(rounds, 7), 2, async (record) => {
      await hyperionRound(workload, timing(record))
      await hopRound(workload, timing(record))
    })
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
  for (const name of ['undo', 'sync', 'sync-git', 'status']) await call('hop', name)
  await workload.assertClean()
}

interface Driver {
  offers(tool: Tool, name: string): boolean
  call(tool: Tool, name: string, values: Values): Promise<{ ms: number; data: Data }>
  close(): Promise<unknown>
}

async function cli(workload: Workload): Promise<Driver> {
  return {
    offers: () => true,
    call: (tool, name, values) => {
      const words = Object.entries(values).flatMap(([key, value]) => [
        ...(key === 'command' ? ['--'] : AS_OPTIONS.includes(key) ? [`--${key}`] : []),
        ...[value].flat().map(quote),
      ])
      return command(workload, `git ${tool} ${name} ${words.join(' ')}`)
    },
    close: () => workload.shell.run(workload.root, 'git hop server stop'),
  }
}

async function sdk(workload: Workload): Promise<Driver> {
  const [hyperion, hop] = [hyperionSdk(workload), hopSdk(workload)]
  const methods = hop as unknown as Record<string, (values: Partial<Values>) => Promise<unknown>>
  return {
    offers: () => true,
    call: async (tool, name, values) => {
      const method = name.replace(/-(.)/, (_, letter: string) => letter.toUpperCase())
      const { ms, value } = await timed(() =>
        tool === 'hop'
          ? methods[method]!({ state: values.proposal, states: values.attempt, ...values })
          : HYPERION_METHODS[name]!(hyperion, values.id as string),
      )
      return { ms, data: value }
    },
    close: () => Promise.all([hyperion.dispose(), hop.close()]),
  }
}

async function mcp({ root, shell }: Workload): Promise<Driver> {
  const connect = async (tool: Tool): Promise<{ client: Client; names: string[] }> => {
    const client = new Client({ name: 'bench', version: '1' })
    await client.connect(
      new StdioClientTransport({ command: 'git', args: [tool, 'mcp'], cwd: root, env: shell.env }),
    )
    return { client, names: (await client.listTools()).tools.map(({ name }) => name) }
  }
  const servers = { hop: await connect('hop'), hyperion: await connect('hyperion') }
  return {
    offers: (tool, name) => servers[tool].names.includes(name),
    call: async (tool, name, values) => {
      const { ms, value } = await timed(() =>
        servers[tool].client.callTool({ name, arguments: values }, undefined, { timeout: 600_000 }),
      )
      const { text } = (value.content as { text: string }[])[0]!
      assert(!value.isError, text)
      return { ms, data: (JSON.parse(text) as { data: Data }).data }
    },
    close: () => Promise.all(Object.values(servers).map(({ client }) => client.close())),
  }
}
