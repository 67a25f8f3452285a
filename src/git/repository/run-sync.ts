// Runs Git for callers that cannot await. Only for short commands that start no other program.
import { spawnSync } from 'node:child_process'
import { CommandError } from '../../system/errors.js'
import type { Environment } from './discovery.js'

/** For a write to a private ref: no hook, whether from a file or the config, and a sync. */
export const PRIVATE_REF_SETTINGS = [
  'core.hooksPath=/dev/null',
  'hook.reference-transaction.enabled=false',
  'core.fsync=reference',
  'reftable.lockTimeout=1000',
].flatMap((setting) => ['-c', setting])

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
  throw gitFailure(args, stderr, error)
}

/** `spawnError` is given if Git did not start at all. */
export function gitFailure(args: string[], stderr: string, spawnError?: Error): CommandError {
  const command = args.find((arg, index) => arg !== '-c' && args[index - 1] !== '-c')
  const [code, message, next] = spawnError
    ? ['git_missing', `cannot run 'git': ${spawnError.message}`, 'put Git on the PATH']
    : ['git_failed', `'git ${command}' failed: ${stderr.trim()}`, 'fix what Git reports']
  return new CommandError(code, message, { next: `${next}, then run the command again` })
}
