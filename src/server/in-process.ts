// Runs a command in the process that the user started, asking the server only what changed.
import type { Context, ServerControl, ServerStatus } from '../cli/command.js'
import { printError } from '../cli/output.js'
import { runCommandLine } from '../cli/run.js'
import type { Attempted } from '../hyperion/commands/run.js'
import { CommandError, UsageError } from '../system/errors.js'
import { lazy } from '../system/lazy.js'
import type { WorktreeStatus, StatusReader } from '../worktree/status/status.js'
import { type Address, serverAddress } from './address.js'
import type { CommandRequest, Request } from './protocol.js'
import { readStdin, writeAll } from './stdio.js'

export async function runHere(request: CommandRequest, wasCutShort: boolean): Promise<number> {
  const { tool, argv, env } = request
  const context: Context = {
    ...callerOf(request),
    stdout: (text) => writeAll(1, text),
    stderr: (text) => writeAll(2, text),
    statusReader: statusReaderAt((root) => serverAddress(root, env)),
    longLived: false,
    server: controlFor(request),
  }
  if (!wasCutShort) return runCommandLine(tool, argv, context)
  const error = new CommandError('server_lost', 'the server ended before it answered', {
    next: `nothing is lost; run 'git ${tool} status' to see where things stand`,
  })
  return printError(error, argv.includes('--json'), context)
}

/** The part of a Context that is the same here and in the server. */
export function callerOf(
  request: CommandRequest,
): Pick<Context, 'cwd' | 'env' | 'terminal' | 'stdin'> {
  const { cwd, env, terminal } = request
  const stdin = async (limit: number): Promise<Buffer> => {
    const bytes =
      request.stdin === undefined ? readStdin(limit) : Buffer.from(request.stdin, 'base64')
    if (bytes.length <= limit) return bytes
    throw new UsageError('input_too_large', `standard input is longer than ${limit} bytes`, {
      next: 'send less',
    })
  }
  return { cwd, env, terminal, stdin }
}

/** Whatever the server does not answer, failures included, is done again here. */
function statusReaderAt(addressOf: (root: string) => Address | undefined): StatusReader {
  const local = lazy(
    async () =>
      new (await import('../worktree/status/local-status.js')).LocalStatusReader({ watch: false }),
  )
  return {
    status: async (request) => {
      const asked = { ...request, repository: { ...request.repository, resident: true } }
      const answer = await send(addressOf(request.repository.root), {
        kind: 'survey',
        request: asked,
      })
      return (answer as WorktreeStatus | undefined) ?? (await local()).status(request)
    },
    forget: async (root) => {
      await Promise.all([
        send(addressOf(root), { kind: 'forget', root }),
        (await local()).forget(root),
      ])
    },
  }
}

function controlFor({ cwd, env }: CommandRequest): ServerControl {
  // A server that others started can be seen and stopped even with HOP_SERVER=off.
  const address = (): Address | undefined => serverAddress(cwd, { ...env, HOP_SERVER: undefined })
  const control = async (kind: 'status' | 'stop'): Promise<ServerStatus> =>
    ((await send(address(), { kind })) as ServerStatus | undefined) ?? { running: false }
  return {
    status: () => control('status'),
    stop: () => control('stop'),
    takeStep: (step) =>
      send(serverAddress(cwd, env), { kind: 'step', cwd, env, step }) as Promise<
        Attempted | undefined
      >,
  }
}

async function send(address: Address | undefined, request: Request): Promise<unknown> {
  if (!address) return undefined
  const { ask, askOrStart } = await import('./connection.js')
  const reply = await (request.kind === 'survey' || request.kind === 'step' ? askOrStart : ask)(
    address,
    request,
  )
  return reply.outcome === 'answered' ? reply.result : undefined
}
