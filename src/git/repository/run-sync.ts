// Runs Git for callers that cannot await. Only for short questions that start no other program.
import { spawnSync } from 'node:child_process'
import { CommandError } from '../../system/errors.js'
import type { Environment } from './discovery.js'

/** Git's output without its final newline; undefined for exit code 1, which means "there is none". */
export function gitSync(args: string[], env: Environment, cwd = '/'): string | undefined {
  const { status, stdout, stderr, error } = spawnSync('git', args, { cwd, env, encoding: 'utf8' })
  if (status === 0) return stdout.replace(/\n$/, '')
  if (status === 1) return undefined
  throw gitFailure(args[0]!, stderr, error)
}

/** `spawnError` is given if Git did not start at all. */
export function gitFailure(command: string, stderr: string, spawnError?: Error): CommandError {
  const [code, message, next] = spawnError
    ? ['git_missing', `cannot run 'git': ${spawnError.message}`, 'put Git on the PATH']
    : ['git_failed', `'git ${command}' failed: ${stderr.trim()}`, 'fix what Git reports']
  return new CommandError(code, message, { next: `${next}, then run the command again` })
}
