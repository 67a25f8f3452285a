// Runs a Git command to its end. See also run-sync.ts, and backend/batch-process.ts.
import { runProgram } from '../../system/run-program.js'
import { pathFromBytes, type TreePath } from '../../system/tree-path.js'
import type { Environment } from './discovery.js'
import { gitDirAsSpelled, type Repository } from './repository.js'
import { gitFailure, gitMissing, NO_HOOKS } from './run-sync.js'

export interface GitOptions {
  input?: string | Uint8Array
  env?: Environment
  /** Exit codes other than 0 that are answers and not failures. */
  expect?: readonly number[]
  /**
   * Which of the user's programs this call may start. `filters` covers filters, merge drivers and
   * signing; `hooks` adds the repository's hooks. The server has its caller run such a call.
   */
  starts?: 'filters' | 'hooks'
  /** Sends stdout to this file, for output that should not be held in memory. */
  outputFile?: string
  /** Adds no settings of ours, for a call that reports the user's. */
  verbatim?: boolean
}

interface GitResult {
  exitCode: number
  stdout: Buffer
  stderr: string
}

// By default Git syncs neither loose objects nor refs.
const DURABLE = ['-c', 'core.fsync=loose-object,reference', '-c', 'core.fsyncMethod=batch']

export async function git(
  repository: Repository,
  args: readonly string[],
  { input, env, expect = [], starts, outputFile, verbatim }: GitOptions = {},
): Promise<GitResult> {
  const settings = verbatim ? [] : [...(starts === 'hooks' ? [] : NO_HOOKS), ...DURABLE]
  const { exitCode, stdout, failure, ...result } = await runProgram({
    argv: ['git', ...settings, ...args],
    cwd: repository.root,
    env: {
      ...repository.env,
      ...(starts === 'hooks' ? {} : { LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0' }),
      GIT_DIR: gitDirAsSpelled(repository),
      GIT_WORK_TREE: repository.root,
      ...env,
    },
    input,
    outputFile,
    isUserProgram: starts !== undefined,
  })
  const stderr = result.stderr.toString().trim()
  if (!failure || expect.includes(exitCode)) return { exitCode, stdout, stderr }
  if (failure.code === 'ENOENT') throw gitMissing('it was not found')
  throw gitFailure(args, stderr || failure.message, exitCode)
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
