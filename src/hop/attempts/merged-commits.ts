// A landing squashes the agent's own commits, but keeps the ancestry of each branch that the agent
// merged. Without it, Git would bring up that merge's conflicts again.
import { commitsBeyond, independentCommits, mergeBase, mergedInto } from '../../git/diff/ranges.js'
import {
  isAncestor,
  notAncestorsOf,
  readCommit,
  writePrivateCommit,
} from '../../git/objects/commits.js'
import { commitsBeingMerged } from '../../git/repository/operation.js'
import { gitText } from '../../git/repository/run.js'
import type { Project } from '../project.js'
import { mergedIn } from '../proof/proof.js'
import type { State } from '../store/state-format.js'
import { historyWithoutCopiedFiles } from './copied-files.js'
import type { Workspace } from './workspace.js'

/** The commits that were merged into the workspace, whose HEAD is `head`, since its base. */
export async function mergedCommits(
  project: Project,
  workspace: Workspace,
  head: string,
): Promise<string[]> {
  const { attempt, open } = workspace
  const base = project.states.get(attempt.baseId)
  const uncommitted = commitsBeingMerged(open.repository).map((commit) =>
    historyWithoutCopiedFiles(project, workspace, commit),
  )
  const found = [
    ...(project.reconciliations.conflictOf(attempt.id)?.merged ?? []),
    ...(head === base.commit ? [] : await committedMerges(project, workspace, head, base.commit)),
    ...(await Promise.all(uncommitted)),
  ]
  // Hop's private commits must stay private.
  const isPrivate = (commit: string): boolean =>
    (project.states.firstWithCommit(commit)?.kind ?? 'accepted') !== 'accepted'
  const others = [...new Set(found)].filter((commit) => !isPrivate(commit))
  return independentCommits(
    project.repository,
    await notAncestorsOf(project.repository, base.commit, others),
  )
}

/** A HEAD for a workspace that is to hold `tree`: `base` itself, or a merge that keeps `merged`. */
export async function headWithMerges(
  { repository }: Project,
  base: State,
  tree: string,
  merged: readonly string[],
): Promise<string> {
  const parents = [base.commit, ...(await notAncestorsOf(repository, base.commit, merged))]
  if (parents.length === 1) return base.commit
  const message = `The attempt's work and merges, on top of ${base.id}`
  return writePrivateCommit(repository, { tree, parents, message })
}

/**
 * The HEAD for a workspace that goes back to `target`. The agent's commits stay, unless they would
 * claim a merge that `target` lacks, or lack one that it has.
 */
export async function headForRestore(
  project: Project,
  workspace: Workspace,
  target: State,
): Promise<string> {
  const { attempt } = workspace
  const base = project.states.get(target.baseId!)
  // A state's commit has the workspace's HEAD as its second parent, unless that is the base.
  const [, headThen = base.commit] = (await readCommit(project.repository, target.commit)).parents
  const asThen = { ...workspace, attempt: { ...attempt, baseId: base.id } }
  const wanted =
    target.kind === 'proposal'
      ? mergedIn(project, target.id)
      : await mergedCommits(project, asThen, headThen)
  const staysValid =
    base.id === attempt.baseId &&
    (await mergedCommits(project, workspace, attempt.commit)).join() === wanted.join()
  return staysValid ? attempt.commit : headWithMerges(project, base, target.tree, wanted)
}

async function committedMerges(
  project: Project,
  { attempt, open }: Workspace,
  head: string,
  base: string,
): Promise<string[]> {
  const [history, merged, reflog] = await Promise.all([
    commitsBeyond(project.repository, head, [base]),
    mergedInto(project.repository, head, base),
    gitText(
      open.repository,
      ['reflog', 'show', '--no-show-signature', '--format=%H %gs', 'HEAD', '--'],
      { expect: [128] },
    ),
  ])
  // Only the reflog tells of a fast-forward or a rebase. It is lost when a workspace is parked.
  const rebases = [...reflog.matchAll(/^(\w+) (?:rebase|pull)\b.*\(start\): checkout /gm)].filter(
    ([, commit]) => wasOnBranch(project, commit!, project.states.get(attempt.baseId).branch!),
  )
  const fastForwards = [...reflog.matchAll(/^(\w+) (?:merge|pull)\b.*: Fast-forward/gm)]
  const proposed = project.states.proposalsOf(attempt.id).flatMap(({ id }) => mergedIn(project, id))
  const isInHistory = new Set(history)
  const unmarked = [...[...fastForwards, ...rebases].map(([, commit]) => commit!), ...proposed]
  return [...merged, ...unmarked.filter((commit) => isInHistory.has(commit))]
}

/**
 * Leaves out what `branch` has had already: its own accepted states, and what the attempt has landed
 * on it. If the branch lacks such a commit now, it was dropped on purpose.
 */
export function newToBranch(
  project: Project,
  merged: readonly string[],
  attemptId: string | null,
  branch: string,
): string[] {
  if (merged.length === 0) return []
  const landed = project.states
    .proposalsOf(attemptId)
    .filter(({ id }) => project.states.landingOf(id, branch))
    .flatMap(({ id }) => mergedIn(project, id))
  return merged.filter(
    (commit) => !landed.includes(commit) && !wasOnBranch(project, commit, branch),
  )
}

/**
 * The commit of `tip`'s history that the agent has merged or rebased onto, if that is newer than all
 * that its attempt builds on. Its changes count from there, or the conflicts that it resolved would
 * come back. A HEAD that merely contains the commit is no proof: after `git reset --soft main`, the
 * files lack that work, and counting from there would revert it.
 */
export async function newerMergeBase(
  project: Project,
  { attemptId, baseId }: Pick<State, 'attemptId' | 'baseId'>,
  merged: readonly string[],
  tip: Pick<State, 'commit' | 'branch'>,
): Promise<{ commit: string; tree: string } | undefined> {
  if (merged.length === 0) return undefined
  const { repository, states } = project
  const landings = states
    .proposalsOf(attemptId)
    .filter((proposal) => proposal.baseId === baseId)
    .flatMap(({ id }) => states.landingOf(id, tip.branch!) ?? [])
  // Git's merge leaves undone work in the workspace, and it must not count as new.
  if (landings.some(({ id }) => states.withEdgeTo('undoes', id).length > 0)) return undefined
  const known = (landings[0] ?? states.get(baseId!)).commit
  const commit = await mergeBase(repository, tip.commit, ...merged)
  if (!commit || !(await isAncestor(repository, known, commit))) return undefined
  return { commit, tree: (await readCommit(repository, commit)).tree }
}

export function wasOnBranch(project: Project, commit: string, branch: string): boolean {
  return project.states.firstWithCommit(commit)?.branch === branch
}
