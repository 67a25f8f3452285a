// Which attempt or state a command means.
import { sep } from 'node:path'
import { locateRepository } from '../../git/repository/discovery.js'
import { CommandError, UsageError } from '../../system/errors.js'
import { isInside } from '../../system/folder.js'
import type { Project } from '../project.js'
import { type Attempt, ATTEMPT_PREFIX } from '../store/attempts.js'
import type { State } from '../store/state-format.js'
import { ambiguousId } from '../store/states.js'
import { pathOf } from '../workspaces/pool/pooled-worktree.js'
import { landedProposal } from './landed.js'

/**
 * The attempt that the user named, by its name, its session, its id or that of one of its states. By
 * default, the attempt of the caller's workspace, or else of HOP_STATE_ID.
 */
export function selectAttempt(project: Project, given?: string): Attempt {
  const here = given === undefined ? attemptHere(project) : undefined
  if (here) return here
  const name = given ?? project.caller.env.HOP_STATE_ID
  if (!name) {
    throw new UsageError('no_attempt', 'this is not the workspace of an attempt', {
      next: "change to a workspace, or name an attempt; 'git hop board' lists them",
    })
  }
  const named = attemptNamed(project, name)
  if (named) return named
  const { id, attemptId } = project.states.resolve(name)
  if (attemptId) return project.attempts.get(attemptId)
  throw new UsageError('no_attempt', `the state '${id}' belongs to no attempt`, {
    next: "name an attempt; 'git hop board' lists them",
  })
}

/** The proposal that `given` names, or else the newest of the attempt that it means. */
export function selectProposal(project: Project, given?: string): State {
  const named = savedStateNamed(project, given)
  if (named?.kind === 'proposal') return named
  const { id, name } = selectAttempt(project, given)
  const [proposal] = project.states.proposalsOf(id)
  if (proposal) return project.forgotten.requireContent(proposal)
  throw new CommandError('no_proposal', `'${name}' has no proposal`, {
    next: `run 'git hop propose --summary TEXT ${name}', or land with --summary`,
  })
}

/**
 * The named state, which must not be forgotten. Undefined where the user means a workspace as it is
 * now, by naming a prompt, an attempt or nothing.
 */
export function savedStateNamed(project: Project, given: string | undefined): State | undefined {
  const state = stateNamed(project, given)
  return state && state.kind !== 'prompt' ? project.forgotten.requireContent(state) : undefined
}

/** The state that `given` names. Undefined if it names an attempt, or is left out. */
export function stateNamed(project: Project, given: string | undefined): State | undefined {
  if (given === undefined || attemptNamed(project, given)) return undefined
  return project.states.resolve(given)
}

/** The state that `given` names. An attempt stands for its last landed proposal, or its newest state. */
export function landedStateNamed(project: Project, given: string): State {
  const attempt = attemptNamed(project, given)
  if (!attempt) return project.states.resolve(given)
  const landed = project.attempts.namesakesOf(attempt).map(({ id }) => landedProposal(project, id))
  return (
    landedProposal(project, attempt.id) ??
    (given === attempt.name ? landed.findLast((proposal) => proposal) : undefined) ??
    project.states.get(attempt.headId)
  )
}

/** A whole name or session comes before the start of an id that has no letter. */
function attemptNamed(project: Project, given: string): Attempt | undefined {
  if (given.toUpperCase().startsWith(ATTEMPT_PREFIX)) return resolveAttempt(project, given)
  // A session may be named after a state, which must keep its own id.
  if (/^[a-z]_[0-9a-f]*$/i.test(given)) return undefined
  return project.attempts.named(given)[0] ?? project.attempts.ofSession(given)
}

function resolveAttempt(project: Project, given: string): Attempt {
  const start = ATTEMPT_PREFIX + given.slice(ATTEMPT_PREFIX.length).toLowerCase()
  const matches = project.attempts.startingWith(start)
  if (matches.length === 1) return matches[0]!
  if (matches.length === 0) {
    throw new CommandError('unknown_attempt', `there is no attempt '${given}'`, {
      next: "see 'git hop board' for the ids",
    })
  }
  throw ambiguousId(given, matches)
}

/** The attempt of the caller's workspace. It is found by path, in case `.git` is broken. */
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
  /** An attempt's name, session or id, or any of its states. By default, that of the cwd or of HOP_STATE_ID. */
  state?: string
}
