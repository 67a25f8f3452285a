// Runs Git for callers that cannot await. Only for short commands that start no other program.
import { spawnSync } from 'node:child_process'
import { CommandError } from '../../system/errors.js'
import type { Environment } from './discovery.js'

// Hooks that are defined in the config run whatever core.hooksPath says.
export const NO_HOOKS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'hook.post-index-change.enabled=false',
  'hook.reference-transaction.enabled=false',
].flatMap((setting) => ['-c', setting])
export const WAIT_FOR_REFTABLE = ['-c', 'reftable.lockTimeout=1000']
export const PRIVATE_REF_SETTINGS = [
  ...NO_HOOKS,
  ...WAIT_FOR_REFTABLE,
  '-c',
  'core.fsync=reference',
]

/** Git's output without its final newline; undefined for exit code 1, which means "there is none". */
export function gitSync(args: string[], env: Environment, cwd = '/'): string | undefined {
  const { status, stdout, stderr, error } = spawnSync('git', args, {
    cwd,
    env,
    encoding: 'utf8',
    maxBuffer: Infinity,
  })
  if (status === 0) return stdout.replace(/\n$/, '')
  if (status === 1) return undefined
  throw error ? gitMissing(error.message) : gitFailure(args, stderr)
}

export function gitMissing(reason: string): CommandError {
  return new CommandError('git_missing', `cannot run 'git': ${reason}`, {
    next: 'put Git on the PATH, then run the command again',
  })
}

export function gitFailure(args: readonly string[], said: string, exitCode?: number): CommandError {
  const command = args.find((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-c')
  return new CommandError('git_failed', `'git ${command}' failed: ${said.trim()}`, {
    next: 'fix what Git reports, then run the command again',
    data: { args, exitCode },
  })
}
