// Holds: the reasons not to push automatically. The user's own `git hop push` overrides all but a
// submodule's.
import { commitsBeyond, commitsOnNoRemote } from '../../git/diff/ranges.js'
import { readCommit } from '../../git/objects/commits.js'
import { branchName } from '../../git/refs/branch-name.js'
import { pushRemoteOf } from '../../git/remotes/upstream.js'
import type { Config } from '../../git/repository/config.js'
import { quoteList } from '../../system/wording.js'
import { checkCommand } from '../checks/run-check.js'
import { uncheckedAmong } from '../landing/unchecked.js'
import type { Project } from '../project.js'
import type { PushVerdict } from '../store/publications.js'
import { type Authorship, authorshipOf } from './authorship.js'
import type { Outgoing } from './verdict.js'

/** `remedy` is a command that must be run before any push, even the user's. */
export type Hold = [reason: string, message: string, remedy?: string]

/** Commits by authorship. `toScan` are Hop's, and those that came in with an agent's merge. */
export type SortedCommits = Record<Authorship | 'toScan', string[]>

/** The commits that a push would add to a remote branch that is at `tip`. */
export async function outgoingCommits(
  project: Project,
  { commit, start, upstream }: Outgoing,
  tip: string | null,
): Promise<SortedCommits> {
  const known = [tip, start].flatMap((each) => each ?? [])
  return sortCommits(
    project,
    await commitsBeyond(project.repository, commit, known),
    upstream.remote,
  )
}

/** Leaves out what a landing merged from a branch that `remote` has, since that is published. */
export async function sortCommits(
  project: Project,
  commits: readonly string[],
  remote?: string,
): Promise<SortedCommits> {
  const { repository } = project
  const by: Record<Authorship, string[]> = { landed: [], captured: [], own: [] }
  for (const commit of commits) by[authorshipOf(project, commit)].push(commit)
  const [merged, published] = [new Set<string>(), new Set<string>()]
  for (const landed of by.own.length > 0 ? by.landed : []) {
    const [first, ...further] = (await readCommit(repository, landed)).parents
    for (const parent of further) {
      const unpublished = new Set(await commitsOnNoRemote(repository, parent, remote))
      for (const commit of await commitsBeyond(repository, parent, [first!])) {
        const kind = unpublished.has(commit) ? merged : published
        kind.add(commit)
      }
    }
  }
  const own = by.own.filter((commit) => !published.has(commit))
  const toScan = [...by.landed, ...by.captured, ...own.filter((commit) => merged.has(commit))]
  return { ...by, own, toScan }
}

/** The holds that the outgoing commits give rise to. `scanCommits` must have looked at them. */
export function commitHolds(project: Project, commitsBy: SortedCommits): Hold[] {
  const short = (commit: string): string => commit.slice(0, 12)
  const list = (commits: string[]): string => quoteList(commits.map(short), 3)
  const { captured, own } = commitsBy
  const holds = secretHolds(project, commitsBy.toScan)
  if (captured.length > 0) {
    holds.push(['captured_edits', `it would publish your captured edits in ${list(captured)}`])
  }
  if (own.length > 0) holds.push(['own_commits', `it would publish your commits ${list(own)}`])
  const unchecked = !checkCommand(project.config) && uncheckedAmong(project, commitsBy.landed)
  if (unchecked) {
    const message = `'${unchecked.id}' was replayed on newer commits, and has had no check there`
    holds.push(['unchecked_replay', message])
  }
  return holds
}

/** Stops any push, the user's too, while `hop.check` has not passed on what would be published. */
export async function checkVerdict(
  project: Project,
  { commit, start, push }: Outgoing,
  tip: string | null,
): Promise<PushVerdict | undefined> {
  const argv = checkCommand(project.config)
  if (!argv || start) return undefined
  const commits = await commitsBeyond(project.repository, commit, tip ? [tip] : [])
  const unchecked = uncheckedAmong(project, commits)
  if (!unchecked) return undefined
  const head = project.states.firstWithCommit(commit)
  if (head && project.evidence.lastRun(head.tree, argv)?.exitCode) {
    const message = `'hop.check' fails on '${head.id}'`
    const next = `see why with 'git hop state ${head.id}', and land a fix; '${push}' checks again`
    return { status: 'held', reason: 'check_failed', message, next }
  }
  const message = `the ${unchecked.origin} '${unchecked.id}' has yet to pass 'hop.check'`
  return { status: 'pending', reason: 'not_checked', message, next: `run '${push}'` }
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
  const first = holds.flatMap(([, , remedy]) => (remedy ? `run '${remedy}', then ` : [])).join('')
  const next =
    reason === 'secret_detected'
      ? `if it is real, take it out of the history with 'git rebase -i' (an undo leaves it there); then, or if it is not, run '${push}'`
      : `${first}run '${push}' to publish it on '${upstream.name}'`
  return { status: 'held', reason, message: holds.map(([, message]) => message).join('; '), next }
}
