// Runs a user's command, such as a check or an agent, in a process group of its own.
import { spawn } from 'node:child_process'
import { constants } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import type { ResultPromise } from 'execa'
import { currentScope, stopIfCancelled } from './command-scope.js'
import { errorCode } from './errors.js'
import type { Program } from './run-program.js'
import { withSignalHandlers } from './signals.js'

export interface CommandToRun extends Program {
  timeoutMs?: number
  /** Without it, the command writes to this process's own stdout and stderr. */
  onOutput?(chunk: Buffer, stream: 'stdout' | 'stderr'): void
  stdin?: 'inherit' | 'ignore'
  /** Text for the command's standard input, in place of `stdin`. */
  input?: string
}

export interface CommandResult {
  /** As a shell gives it: 128 + n for a signal, 126 or 127 if it cannot start. 124 for a time-out. */
  exitCode: number
  signal: NodeJS.Signals | null
  timedOut: boolean
  /** Whether the command was ended by Ctrl-C, another signal, or a cancellation. */
  interrupted: boolean
}

type StopReason = NodeJS.Signals | 'timeout'

const GRACE_MS = 3000
const POLL_MS = 10
const TIMEOUT_EXIT_CODE = 124
/** Node fires a longer timer at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1

/** Returns once the whole group has ended, so that nothing of it is still writing. */
export async function runCommand(command: CommandToRun): Promise<CommandResult> {
  const { argv, cwd, env, timeoutMs, onOutput, input, stdin = 'ignore' } = command
  const { runInCaller } = currentScope()
  if (runInCaller) return runInCaller('runCommand', command)
  const { execa } = await import('execa')
  stopIfCancelled()
  let group: number | undefined
  let stoppedBy: StopReason | undefined
  const stop = (reason: StopReason): void => {
    stoppedBy ??= reason
    if (group) void endGroup(group, reason === 'timeout' ? 'SIGTERM' : reason)
  }
  return withSignalHandlers({ SIGINT: stop, SIGTERM: stop, SIGHUP: stop }, async () => {
    const output = onOutput ? 'pipe' : 'inherit'
    const child = execa(argv[0]!, argv.slice(1), {
      cwd,
      env,
      extendEnv: false,
      detached: true,
      stdio: [input === undefined ? stdin : 'pipe', output, output],
      input,
      buffer: false,
      encoding: 'buffer',
      reject: false,
    })
    child.stdout?.on('data', (chunk: Buffer) => onOutput?.(chunk, 'stdout'))
    child.stderr?.on('data', (chunk: Buffer) => onOutput?.(chunk, 'stderr'))
    group = child.pid
    if (group === undefined) return couldNotStart(command, (await child).cause)
    await waitForGroup(child, timeoutMs, stop)
    return resultOf(child, stoppedBy)
  })
}

async function waitForGroup(
  child: ResultPromise,
  timeoutMs: number | undefined,
  stop: (reason: StopReason) => void,
): Promise<void> {
  const { signal: cancellation, onProcessGroup } = currentScope()
  const group = child.pid!
  const hasLimit = timeoutMs !== undefined && timeoutMs <= MAX_TIMER_MS
  const timer = hasLimit ? setTimeout(stop, timeoutMs, 'timeout') : undefined
  const cancel = (): void => stop('SIGTERM')
  cancellation?.addEventListener('abort', cancel)
  try {
    onProcessGroup?.({ id: group, parent: process.pid })
    await new Promise((resolve) => child.once('exit', resolve))
    clearTimeout(timer)
    await endGroup(group, 'SIGTERM')
    // A daemon that left the group may hold the pipes open for ever.
    const cutOff = setTimeout(
      () => [child.stdout, child.stderr].map((pipe) => pipe?.destroy()),
      GRACE_MS,
    )
    await child
    clearTimeout(cutOff)
  } finally {
    cancellation?.removeEventListener('abort', cancel)
    onProcessGroup?.(undefined)
  }
}

function resultOf(child: ResultPromise, stoppedBy: StopReason | undefined): CommandResult {
  const signal = child.signalCode
  if (stoppedBy === 'timeout')
    return { exitCode: TIMEOUT_EXIT_CODE, signal, timedOut: true, interrupted: false }
  // A command that catches the signal and exits with 0 has still not finished its work.
  const endedBy = signal ?? (child.exitCode === 0 ? stoppedBy : undefined)
  const exitCode = endedBy ? 128 + constants.signals[endedBy] : (child.exitCode ?? 1)
  return { exitCode, signal, timedOut: false, interrupted: stoppedBy !== undefined }
}

export interface Watchdog {
  endGroup(): void
  dismiss(): void
}

/** Starts a shell that ends the group if this process dies, even by SIGKILL, or says so. */
export function startWatchdog(group: number): Watchdog {
  const end = `kill -s TERM -- -${group} && sleep ${GRACE_MS / 1000} && kill -s KILL -- -${group}`
  const shell = spawn('/bin/sh', ['-c', `read dismissed || { ${end}; }`], {
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  shell.on('error', () => {}).unref()
  shell.stdin.on('error', () => {})
  return { endGroup: () => shell.stdin.destroy(), dismiss: () => shell.stdin.end('\n') }
}

function couldNotStart({ argv, onOutput }: CommandToRun, cause: unknown): CommandResult {
  const isMissing = errorCode(cause) === 'ENOENT'
  const message = `${argv[0]}: ${isMissing ? 'command not found' : 'cannot be run'}\n`
  if (onOutput) onOutput(Buffer.from(message), 'stderr')
  else process.stderr.write(message)
  return { exitCode: isMissing ? 127 : 126, signal: null, timedOut: false, interrupted: false }
}

/** Sends the signal, waits, then kills. A member that outlasts that is a zombie, and harmless. */
async function endGroup(group: number, signal: NodeJS.Signals): Promise<void> {
  for (const [sent, patience] of [
    [signal, GRACE_MS],
    ['SIGKILL', GRACE_MS / 10],
  ] as const) {
    if (!signalGroup(group, sent)) return
    for (const deadline = Date.now() + patience; Date.now() < deadline; await sleep(POLL_MS)) {
      if (!signalGroup(group, 0)) return
    }
  }
}

/** Returns whether the group still has members. */
function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal)
  } catch {
    return false
  }
}
