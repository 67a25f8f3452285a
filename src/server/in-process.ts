// Runs a command in the process that the user started, asking the server only what changed.
import type { Context, ServerControl, ServerStatus } from '../cli/command.js'
import { printError } from '../cli/output.js'
import { runCommandLine, wantsJson } from '../cli/run.js'
import { CommandError, UsageError } from '../system/errors.js'
import { lazy } from '../system/lazy.js'
import { holdsAnyLock } from '../system/lock.js'
import type { StatusReader, WorktreeStatus } from '../worktree/status/status.js'
import { type Address, serverAddress } from './address.js'
import type { Handlers, NoAnswer } from './connection.js'
import { runForServer } from './programs.js'
import type { CommandRequest, Request } from './protocol.js'
import { write } from './stdio.js'

type ReadStdin = (limit: number) => Promise<Buffer> | Buffer

/** How long a server that gave no sign of life is left unasked. */
const SHUN_FOR_MS = 10_000
let shunUntil = 0

/** `noAnswer` says why the server gave no answer, if it was asked. */
export async function runHere(
  request: CommandRequest,
  readStdin: ReadStdin,
  noAnswer?: NoAnswer,
): Promise<number> {
  const { tool, argv, env } = request
  const context: Context = {
    ...sharedContext(request, readStdin),
    stdout: (text) => write(1, text, { mayWait: !holdsAnyLock() }),
    stderr: (text) => void write(2, text, { mayWait: !holdsAnyLock() }),
    statusReader: servedStatusReader(env),
    longLived: false,
  }
  if (noAnswer === 'silent') shunUntil = Date.now() + SHUN_FOR_MS
  if (noAnswer !== 'lost') return runCommandLine(tool, argv, context)
  const error = new CommandError('server_lost', 'the server stopped before it answered', {
    next: `nothing is lost; run 'git ${tool} status' to see where things stand`,
  })
  return printError(error, wantsJson(argv), context)
}

/** The part of a Context that is the same in the caller's process and in the server. */
export function sharedContext(
  request: CommandRequest,
  readStdin: ReadStdin,
): Pick<Context, 'cwd' | 'env' | 'terminal' | 'stdin' | 'server'> {
  const { cwd, env, terminal } = request
  const stdin = async (limit: number): Promise<Buffer> => {
    const bytes = await readStdin(limit)
    if (bytes.length <= limit) return bytes
    throw new UsageError('input_too_large', `standard input is longer than ${limit} bytes`, {
      next: 'send less',
    })
  }
  return { cwd, env, terminal, stdin, server: controlFor(request) }
}

/** Asks the server what changed. If it fails or gives no answer, this process scans instead. */
function servedStatusReader(env: Context['env']): StatusReader {
  const local = lazy(
    async () =>
      new (await import('../worktree/status/local-status.js')).LocalStatusReader({ watch: false }),
  )
  return {
    status: async (request) => {
      const address = serverAddress(request.repository.root, env)
      const answer = await askServer(address, { kind: 'changes', request })
      return (answer as WorktreeStatus | undefined) ?? (await local()).status(request)
    },
    forget: async (root) => {
      await Promise.all([
        askServer(serverAddress(root, env), { kind: 'forget', root }),
        (await local()).forget(root),
      ])
    },
  }
}

function controlFor(request: CommandRequest): ServerControl {
  const { cwd, env } = request
  const manage = async (action: 'serverStatus' | 'stopServers'): Promise<ServerStatus> => {
    // A server that others started can be seen and stopped even with HOP_SERVER=off.
    const address = serverAddress(cwd, { ...env, HOP_SERVER: undefined })
    return address ? (await import('./manage.js'))[action](address) : { running: false }
  }
  const run = async (argv: string[]): Promise<unknown> => {
    const printed: Buffer[] = []
    const terminal = { stdout: false, stderr: false }
    const command = { ...request, argv: ['--json', ...argv], terminal }
    const address = serverAddress(cwd, env)
    const exitCode = await askServer(address, command, (bytes) => printed.push(bytes))
    if (exitCode === undefined) return undefined
    const { data, error } = JSON.parse(Buffer.concat(printed).toString())
    if (!error) return data
    const failure = new CommandError(error.code, error.message, { next: error.next, data })
    throw Object.assign(failure, { exitCode })
  }
  return { status: () => manage('serverStatus'), stop: () => manage('stopServers'), run }
}

/** Sends a request that is safe to repeat. Undefined if the server gives no answer. */
async function askServer(
  address: Address | undefined,
  request: Request,
  stdout?: Handlers['stdout'],
): Promise<unknown> {
  if (!address || Date.now() < shunUntil) return undefined
  const { ask, askOrStart } = await import('./connection.js')
  const handlers = { runProgram: runForServer, stdout }
  const reply = await (request.kind === 'forget' ? ask : askOrStart)(address, request, handlers)
  if (reply.outcome === 'silent') shunUntil = Date.now() + SHUN_FOR_MS
  return reply.outcome === 'answered' ? reply.result : undefined
}
