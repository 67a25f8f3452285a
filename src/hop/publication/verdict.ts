// The outcomes of a push, each with its next step.
import type { Upstream } from '../../git/remotes/upstream.js'
import { CommandError, RefusedError, toCommandError } from '../../system/errors.js'
import type { Publication, PushVerdict } from '../store/publications.js'

/** A commit, and where it is to go. */
export interface Outgoing {
  /** The full name of the local branch that holds it. */
  branch: string
  commit: string
  upstream: Upstream
  /** For a task's branch, the public commit that it starts from. */
  start?: string
  /** The commands to suggest for pushing it, and for merging what the remote has gained. */
  push: string
  pull: string
}

export const CURRENT: PushVerdict = { status: 'current' }

export function diverged({ upstream, push, pull }: Outgoing): PushVerdict {
  return {
    status: 'diverged',
    reason: 'diverged',
    message: `'${upstream.name}' has commits that are not here`,
    next: `run '${pull}', then '${push}'`,
  }
}

export function failed({ push }: Outgoing, error: unknown): PushVerdict {
  const { code, message, next } = toCommandError(error)
  const retry = `'${push}' retries the push alone`
  return { status: 'failed', reason: code, message, next: `${next}; ${retry}` }
}

export function publicationFor({ upstream, commit }: Outgoing, verdict: PushVerdict): Publication {
  return { ...verdict, upstream: upstream.name, commit }
}

/** For a command whose job is to publish: anything short of that is its failure. */
export function requirePublished(data: { publication: Publication }): void {
  const { status, reason = status, message = status, next = '' } = data.publication
  if (status === 'current') return
  const Failure = status === 'failed' || status === 'not_configured' ? CommandError : RefusedError
  throw new Failure(reason, message, { next, data })
}
