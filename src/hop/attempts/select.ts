// Which attempt or state a command means.
import { sep } from 'node:path'
import { locateRepository } from '../../git/repository/discovery.js'
import { CommandError, UsageError } from '../../system/errors.js'
import { isInside } from '../../system/folder.js'
import type { Project } from '../project.js'
import { type Attempt, ATTEMPT_PREFIX } from '../store/attempts.js'
import type { State } from '../store/state.js'
import { ambiguousId } from '../store/states.js'
import { pathOf } from '../workspaces/pool/pooled-worktree.js'

/** The attempt that `typed` names or is a state of; else that of the cwd; else of HOP_STATE_ID. */
export function selectAttempt(project: Project, typed?: string): Attempt {
  const here = typed === undefined ? attemptHere(project) : undefined
  if (here) return here
  const name = typed ?? project.caller.env.HOP_STATE_ID
  if (!name) {
    throw new UsageError('no_attempt', 'this is not the workspace of an attempt', {
      next: "change to a workspace, or name one of its states; 'git hop board' lists them",
    })
  }
  if (isAttemptId(name)) return resolveAttempt(project, name)
  const { id, attemptId } = project.states.resolve(name)
  if (attemptId) return project.attempts.get(attemptId)
  throw new UsageError('no_attempt', `the state '${id}' belongs to no attempt`, {
    next: "name a prompt, checkpoint or proposal; 'git hop board' lists them",
  })
}

/** The proposal that `typed` names, or else the newest of the attempt that it means. */
export function selectProposal(project: Project, typed?: string): State {
  const named = frozenStateNamed(project, typed)
  if (named?.kind === 'proposal') return named
  const { id } = selectAttempt(project, typed)
  const [proposal] = project.states.proposalsOf(id)
  if (proposal) return project.forgotten.requireContent(proposal)
  throw new CommandError('no_proposal', `the attempt '${id}' has no proposal`, {
    next: `run 'git hop propose --summary TEXT ${id}', or land with --summary`,
  })
}

/** As `stateNamed`, but a prompt means the workspace too. The state's content must be there. */
export function frozenStateNamed(project: Project, typed: string | undefined): State | undefined {
  const state = stateNamed(project, typed)
  return state && state.kind !== 'prompt' ? project.forgotten.requireContent(state) : undefined
}

/** The state that `typed` names. Undefined if it names an attempt, or is left out. */
export function stateNamed(project: Project, typed: string | undefined): State | undefined {
  return typed === undefined || isAttemptId(typed) ? undefined : project.states.resolve(typed)
}

function isAttemptId(typed: string): boolean {
  return typed.toUpperCase().startsWith(ATTEMPT_PREFIX)
}

function resolveAttempt(project: Project, typed: string): Attempt {
  const start = ATTEMPT_PREFIX + typed.slice(ATTEMPT_PREFIX.length).toLowerCase()
  const matches = project.attempts.startingWith(start)
  if (matches.length === 1) return matches[0]!
  if (matches.length === 0) {
    throw new CommandError('unknown_attempt', `there is no attempt '${typed}'`, {
      next: "see 'git hop board' for the ids",
    })
  }
  throw ambiguousId(typed, matches)
}

/**
 * The attempt whose workspace the caller is in. It goes by path, so a broken `.git` does no harm.
 */
function attemptHere(project: Project): Attempt | undefined {
  const { cwd, env } = project.caller
  for (const place of [locateRepository(cwd, env)?.root ?? cwd, cwd]) {
    for (const name of place.split(sep).filter((part) => part.startsWith('hop-'))) {
      const row = project.worktrees.find(name)
      if (row?.attemptId && isInside(place, pathOf(project, row))) {
        return project.attempts.get(row.attemptId)
      }
    }
  }
  return undefined
}

export interface AttemptOptions {
  /** An attempt, or any of its states. By default, that of the cwd or of HOP_STATE_ID. */
  state?: string
}
