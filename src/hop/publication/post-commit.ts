// `post-commit` comes after the verdict on the push, since some of these hooks push, and so must
// not run while a push is held.
import { commitsOnNoRemote } from '../../git/diff/ranges.js'
import { readCommit } from '../../git/objects/commits.js'
import { toCommandError } from '../../system/errors.js'
import { runPostCommit } from '../landing/commit-hooks.js'
import type { Project } from '../project.js'
import type { Publication } from '../store/publications.js'
import { hasHook } from '../workspaces/git-hooks.js'
import { authorshipOf } from './authorship.js'
import { secretHolds } from './push-holds.js'
import { scanCommits } from './secret-scan.js'
import { isOnBranch } from './status.js'

export interface NewCommit {
  /** A full ref name. */
  branch: string
  commit: string
  attemptId: string | null
}

/**
 * Runs `post-commit` once for a commit that Hop made, if its branch has it.
 * Returns notes, and never fails a landing.
 */
export async function announceCommit(
  project: Project,
  { branch, commit, attemptId }: NewCommit,
  publication: Publication | undefined,
): Promise<string[]> {
  const isWaiting = publication?.status === 'held' || publication?.status === 'pending'
  if (isWaiting || authorshipOf(project, commit) !== 'landed') return []
  try {
    const { tree } = await readCommit(project.repository, commit)
    if (!(await hasHook(project, 'post-commit', tree, tree))) return []
    if (!(await isOnBranch(project.repository, { branch, commit }))) return []
    if (publication?.status !== 'current' && (await mayLeak(project, commit))) {
      return ["the 'post-commit' hook was not run, since it might push what must stay here"]
    }
    if (!project.publications.claimPostCommit(commit)) return []
    return await runPostCommit(project, { branch, head: { commit, tree }, attemptId })
  } catch (error) {
    return [`the 'post-commit' hook could not run: ${toCommandError(error).message}`]
  }
}

/** Where no push was judged, as without an upstream, a hook may still push to some remote. */
async function mayLeak(project: Project, commit: string): Promise<boolean> {
  const unpublished = await commitsOnNoRemote(project.repository, commit)
  const byHop = unpublished.filter((each) => authorshipOf(project, each) !== 'own')
  await scanCommits(project, byHop)
  return secretHolds(project, byHop).length > 0 || !project.config.flag('hop.autoPush', true)
}
