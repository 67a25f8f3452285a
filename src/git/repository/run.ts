// The one place that runs git.
import { CallerNeeded, CommandError, errorCode } from '../../system/errors.js'
import { pathFromBytes, type TreePath } from '../../system/tree-path.js'
import type { Environment } from './discovery.js'
import type { Repository } from './repository.js'

export interface GitOptions {
  input?: string | Uint8Array
  env?: Environment
  /** Exit codes other than 0 that are answers and not failures. */
  expect?: readonly number[]
  /**
   * Which of the user's programs this call may start. `filters` covers filters, merge drivers and
   * signing; `hooks` adds the repository's hooks. The server hands such work back to its caller.
   */
  starts?: 'filters' | 'hooks'
  /** Sends stdout to this file, for output that should not be held in memory. */
  outputFile?: string
  /** Adds no settings of ours, for a call that reports the user's. */
  verbatim?: boolean
}

export interface GitResult {
  exitCode: number
  stdout: Buffer
  stderr: string
}

const NO_HOOKS = ['-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false']
// By default Git syncs neither loose objects nor refs.
const DURABLE = ['-c', 'core.fsync=loose-object,reference', '-c', 'core.fsyncMethod=batch']

export async function git(
  repository: Repository,
  args: readonly string[],
  { input, env, expect = [], starts, outputFile, verbatim }: GitOptions = {},
): Promise<GitResult> {
  if (starts && repository.resident) throw new CallerNeeded()
  const { execa } = await import('execa')
  const settings = verbatim ? [] : [...(starts === 'hooks' ? [] : NO_HOOKS), ...DURABLE]
  const result = await execa('git', [...settings, ...args], {
    cwd: repository.root,
    env: {
      ...repository.env,
      ...(starts === 'hooks' ? {} : { LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0' }),
      GIT_DIR: repository.gitDir,
      GIT_WORK_TREE: repository.root,
      ...env,
    },
    extendEnv: false,
    ...(input === undefined ? { stdin: 'ignore' } : { input }),
    stdout: outputFile ? { file: outputFile } : 'pipe',
    buffer: { stdout: !outputFile, stderr: true },
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: Number.MAX_SAFE_INTEGER,
    reject: false,
  })
  const { exitCode = -1 } = result
  const stderr = asBuffer(result.stderr).toString().trim()
  if (!result.failed || expect.includes(exitCode)) {
    return { exitCode, stdout: asBuffer(result.stdout), stderr }
  }
  if (errorCode(result.cause) === 'ENOENT') {
    throw new CommandError('git_missing', "cannot run 'git'", { next: 'put Git on the PATH' })
  }
  const command = args.find((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-c')
  throw new CommandError(
    'git_failed',
    `'git ${command}' failed: ${stderr || result.shortMessage}`,
    {
      next: 'fix what Git reports, then run the command again',
      data: { args, exitCode },
    },
  )
}

/** Git's output without its final newline. */
export async function gitText(
  repository: Repository,
  args: readonly string[],
  options?: GitOptions,
): Promise<string> {
  return (await git(repository, args, options)).stdout.toString().replace(/\n$/, '')
}

/** The NUL-terminated records of a `-z` command, byte for byte. */
export async function gitRecords(
  repository: Repository,
  args: readonly string[],
  options?: GitOptions,
): Promise<TreePath[]> {
  const { stdout } = await git(repository, args, options)
  return pathFromBytes(stdout).split('\0').slice(0, -1) as TreePath[]
}

/** Records for the stdin of a `-z` command. */
export function nulTerminated(records: readonly string[]): Buffer {
  return Buffer.from(records.map((record) => `${record}\0`).join(''), 'latin1')
}

function asBuffer(output: unknown): Buffer {
  if (!(output instanceof Uint8Array)) return Buffer.alloc(0)
  return Buffer.from(output.buffer, output.byteOffset, output.length)
}
