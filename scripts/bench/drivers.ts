// One way to call a command, whichever interface it goes through.
import { strict as assert } from 'node:assert'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import type { HyperionWorkspace } from '../../src/index.js'
import { shellQuoted as quote } from '../../src/system/shell-word.js'
import { timed } from './figures.js'
import { command, hopSdk, hyperionSdk } from './product.js'
import type { Workload } from './workload.js'

export type Tool = 'hop' | 'hyperion'
export type Values = Record<string, string | string[]>
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- each command has its own shape
export type Data = any
const AS_OPTIONS = ['summary', 'from']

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

interface Driver {
  offers(tool: Tool, name: string): boolean
  call(tool: Tool, name: string, values: Values): Promise<{ ms: number; data: Data }>
  close(): Promise<unknown>
}

export async function cli(workload: Workload): Promise<Driver> {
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

export async function sdk(workload: Workload): Promise<Driver> {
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

export async function mcp({ root, shell }: Workload): Promise<Driver> {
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
