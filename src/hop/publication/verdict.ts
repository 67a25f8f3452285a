// What can be said of a commit that is on its way to a remote, each with its way out.
import type { Upstream } from '../../git/remotes/upstream.js'
import { CallerNeeded, CommandError, RefusedError, toCommandError } from '../../system/errors.js'

export interface Verdict {
  status: 'not_configured' | 'pending' | 'held' | 'current' | 'diverged' | 'failed'
  reason?: string
  message?: string
  next?: string
}

export interface Publication extends Verdict {
  /** Such as `origin/main`. */
  upstream: string | null
  /** What is, or is to be, published. */
  commit: string | null
}

/** A commit, and where it is to go. */
export interface Outgoing {
  /** The full name of the local branch that holds it. */
  branch: string
  commit: string
  upstream: Upstream
  /** For a task's branch, the public commit that it starts from. */
  start?: string
  /** The commands that push it, and that take in what the remote has gained. */
  push: string
  pull: string
}

export const CURRENT: Verdict = { status: 'current' }

export function diverged({ upstream, push, pull }: Outgoing): Verdict {
  return {
    status: 'diverged',
    reason: 'diverged',
    message: `'${upstream.name}' has commits that are not here`,
    next: `run '${pull}', then '${push}'`,
  }
}

export function failed({ push }: Outgoing, error: unknown): Verdict {
  if (error instanceof CallerNeeded) throw error
  const { code, message, next } = toCommandError(error)
  const retry = next.replace(/(, then run the command again)?$/, () => `, then run '${push}'`)
  return { status: 'failed', reason: code, message, next: retry }
}

export function publicationFor({ upstream, commit }: Outgoing, verdict: Verdict): Publication {
  return { ...verdict, upstream: upstream.name, commit }
}

/** For a command whose job is to publish: anything short of that is its failure. */
export function requirePublished(data: { publication: Publication }): void {
  const { status, reason = status, message = status, next = '' } = data.publication
  if (status === 'current') return
  const Failure = status === 'failed' || status === 'not_configured' ? CommandError : RefusedError
  throw new Failure(reason, message, { next, data })
}
