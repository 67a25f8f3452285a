// Runs a helper program, such as Git or the pager, to its end, and collects its output.
import { currentScope, stopIfCancelled } from './command-scope.js'
import { errorCode } from './errors.js'
import { ignoreSignal, withSignalHandlers } from './signals.js'

export interface Program {
  argv: readonly string[]
  cwd: string
  env: Record<string, string | undefined>
}

export interface ProgramToRun extends Program {
  input?: string | Uint8Array
  /** Sends stdout to this file, for output that should not be held in memory. */
  outputFile?: string
  /** Gives the program our stdout and stderr, and leaves Ctrl-C to it, as a pager needs. */
  ownsTerminal?: boolean
  /** Whether it is, or may start, a program that the user chose. The server's caller runs those. */
  isUserProgram?: boolean
}

export interface ProgramResult {
  /** -1 if the program could not start, or a signal ended it. */
  exitCode: number
  stdout: Buffer
  stderr: Buffer
  /** Set unless the exit code is 0: what happened, and the system's error code if there is one. */
  failure?: { message: string; code?: string }
}

/** Cancelling the command ends a user's program. Git's plumbing is short, and is left to finish. */
export async function runProgram(program: ProgramToRun): Promise<ProgramResult> {
  const { argv, cwd, env, input, outputFile, ownsTerminal, isUserProgram } = program
  const { runInCaller, signal } = currentScope()
  if (isUserProgram && runInCaller) return runInCaller('runProgram', program)
  const { execa } = await import('execa')
  if (isUserProgram) stopIfCancelled()
  const output = ownsTerminal ? 'inherit' : 'pipe'
  const result = await withSignalHandlers(ownsTerminal ? { SIGINT: ignoreSignal } : {}, () =>
    execa(argv[0]!, argv.slice(1), {
      cwd,
      env,
      extendEnv: false,
      ...(input === undefined ? { stdin: 'ignore' } : { input }),
      stdout: outputFile ? { file: outputFile } : output,
      stderr: output,
      buffer: { stdout: !outputFile, stderr: true },
      encoding: 'buffer',
      stripFinalNewline: false,
      maxBuffer: Number.MAX_SAFE_INTEGER,
      reject: false,
      cancelSignal: isUserProgram && !ownsTerminal ? signal : undefined,
    }),
  )
  if (result.isCanceled) stopIfCancelled()
  const { exitCode = -1, failed, shortMessage = '', cause } = result
  const failure = failed ? { message: shortMessage, code: errorCode(cause) } : undefined
  return { exitCode, stdout: asBuffer(result.stdout), stderr: asBuffer(result.stderr), failure }
}

function asBuffer(output: unknown): Buffer {
  if (!(output instanceof Uint8Array)) return Buffer.alloc(0)
  return Buffer.from(output.buffer, output.byteOffset, output.length)
}
