// Holds: the reasons not to push automatically. The user's own `git hop push` overrides them all.
import { commitsBeyond } from '../../git/diff/ranges.js'
import { branchName } from '../../git/refs/branch-name.js'
import { pushRemoteOf } from '../../git/remotes/upstream.js'
import type { Config } from '../../git/repository/config.js'
import { quoteList } from '../../system/wording.js'
import type { Project } from '../project.js'
import type { PushVerdict } from '../store/publications.js'
import type { State } from '../store/state-format.js'
import { type Authorship, authorshipOf } from './authorship.js'
import type { Outgoing } from './verdict.js'

export type Hold = [reason: string, message: string]

/** The commits that a push would add to a remote branch that is at `tip`, by authorship. */
export async function outgoingCommits(
  project: Project,
  { commit, start }: Outgoing,
  tip: string | null,
): Promise<Record<Authorship, string[]>> {
  const commitsBy: Record<Authorship, string[]> = { landed: [], captured: [], own: [] }
  const known = [tip, start].flatMap((each) => each ?? [])
  for (const each of await commitsBeyond(project.repository, commit, known)) {
    commitsBy[authorshipOf(project, each)].push(each)
  }
  return commitsBy
}

/** The holds that the outgoing commits give rise to. `scanCommits` must have looked at them. */
export function commitHolds(project: Project, commitsBy: Record<Authorship, string[]>): Hold[] {
  const short = (commit: string): string => commit.slice(0, 12)
  const list = (commits: string[]): string => quoteList(commits.map(short), 3)
  const { captured, own } = commitsBy
  const holds = secretHolds(project, [...commitsBy.landed, ...captured])
  if (captured.length > 0) {
    holds.push(['captured_edits', `it would publish your captured edits in ${list(captured)}`])
  }
  if (own.length > 0) holds.push(['own_commits', `it would publish your commits ${list(own)}`])
  const unchecked = uncheckedReplay(project, commitsBy.landed)
  if (unchecked) {
    const message = `'${unchecked.id}' was replayed on newer commits, and has had no check there`
    holds.push(['unchecked_replay', message])
  }
  return holds
}

/**
 * Finds a replay of a checked landing, such that no check has passed on it or on a later commit.
 * `commits` are newest first. Replays run no check, since the commands that make them must not
 * wait.
 */
function uncheckedReplay(project: Project, commits: readonly string[]): State | undefined {
  for (const commit of commits) {
    const state = project.states.firstWithCommit(commit)
    if (!state) continue
    if (project.evidence.hasPassed(state.tree)) break
    if (state.origin === 'replay' && wasChecked(project, state)) return state
  }
  return undefined
}

function wasChecked(project: Project, { id, tree }: State): boolean {
  const replayed = project.states.edgeTarget(id, 'replays')
  return project.evidence.hasPassed(tree) || (!!replayed && wasChecked(project, replayed))
}

export function secretHolds(project: Project, commits: readonly string[]): Hold[] {
  const places = commits.flatMap((commit) => project.secretScans.findingsIn(commit) ?? [])
  if (places.length === 0) return []
  return [['secret_detected', `a credential seems to be in ${quoteList(places)}`]]
}

export function settingHolds(config: Config, { branch, upstream, start }: Outgoing): Hold[] {
  const holds: Hold[] = []
  if (upstream.ref !== branch) {
    const message = `'${branchName(branch)}' would go to '${upstream.name}', a branch of another name`
    holds.push(['other_name', message])
  }
  if ((pushRemoteOf(config, branch) ?? upstream.remote) !== upstream.remote) {
    holds.push(['other_remote', `you push to another remote than that of '${upstream.name}'`])
  }
  if (config.text('hop.land') === 'branch' && !start) {
    holds.push(['protected', `'hop.land' says that '${upstream.name}' takes pull requests`])
  }
  if (!config.flag('hop.autoPush', true)) holds.push(['auto_push_off', "'hop.autoPush' is off"])
  return holds
}

/** The verdict for these holds. Its message names all of them, since one push releases them all. */
export function heldVerdict({ push, upstream }: Outgoing, holds: Hold[]): PushVerdict | undefined {
  const reason = holds[0]?.[0]
  if (!reason) return undefined
  const next =
    reason === 'secret_detected'
      ? `if it is real, take it out of the history with 'git rebase -i' (an undo leaves it there); then, or if it is not, run '${push}'`
      : `run '${push}' to publish it on '${upstream.name}'`
  return { status: 'held', reason, message: holds.map(([, message]) => message).join('; '), next }
}
