// `post-commit` comes after the verdict on the push, since some of these hooks push, and so must
// not run while a push is held. The push that releases the hold runs it.
import { commitsOnNoRemote } from '../../git/diff/ranges.js'
import { readCommit } from '../../git/objects/commits.js'
import { readRef } from '../../git/refs/read.js'
import { toCommandError } from '../../system/errors.js'
import { runPostCommit } from '../landing/commit-hooks.js'
import { uncheckedAmong } from '../landing/unchecked.js'
import { withHopLock } from '../locks.js'
import type { Project } from '../project.js'
import type { Publication } from '../store/publications.js'
import { hasHook } from '../workspaces/git-hooks.js'
import { authorshipOf } from './authorship.js'
import { secretHolds, sortCommits } from './push-holds.js'
import { scanCommits } from './secret-scan.js'
import { submoduleHolds } from './submodule-holds.js'

export interface NewCommit {
  /** A full ref name. */
  branch: string
  commit: string
  attemptId: string | null
}

/**
 * Runs `post-commit` once for a commit that Hop made, if that is its branch's tip. On an earlier
 * commit, a hook that pushes would publish the middle of a batch, or rewind a remote. Returns notes,
 * and never fails a landing.
 */
export async function announceCommit(
  project: Project,
  { branch, commit, attemptId }: NewCommit,
  publication: Publication | undefined,
): Promise<string[]> {
  const isWaiting = publication?.status === 'held' || publication?.status === 'pending'
  const isPublished = publication?.status === 'current'
  const authorship = authorshipOf(project, commit)
  if (isWaiting || authorship === 'own' || (authorship === 'captured' && !isPublished)) return []
  const isTip = (): boolean => readRef(project.repository, branch) === commit
  try {
    const { tree } = await readCommit(project.repository, commit)
    if (!isTip() || !(await hasHook(project, 'post-commit', tree, tree))) return []
    if (!isPublished && (await mayLeak(project, commit))) {
      return ["the 'post-commit' hook was not run, since it might push what must stay here"]
    }
    return await withHopLock(project, 'post-commit', () =>
      isTip() && project.publications.claimPostCommit(commit)
        ? runPostCommit(project, { branch, head: { commit, tree }, attemptId })
        : [],
    )
  } catch (error) {
    return [`the 'post-commit' hook could not run: ${toCommandError(error).message}`]
  }
}

/** Where no push was judged, as without an upstream, a hook may still push to some remote. */
async function mayLeak(project: Project, commit: string): Promise<boolean> {
  const unpublished = await commitsOnNoRemote(project.repository, commit)
  const { toScan, captured } = await sortCommits(project, unpublished)
  await scanCommits(project, toScan)
  const { config } = project
  if (secretHolds(project, toScan).length > 0 || !config.flag('hop.autoPush', true)) return true
  // With no remote these commits stay unpublished, and would keep the hook from ever running again.
  if (!config.keys().some((key) => key.startsWith('remote.'))) return false
  const submodules = await submoduleHolds(project, { commit }, null, { asksRemote: false })
  return captured.length + submodules.length > 0 || !!uncheckedAmong(project, unpublished)
}
