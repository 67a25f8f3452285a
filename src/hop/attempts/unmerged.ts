// A conflict in a workspace is one of Git's own: the index holds its stages. It is recorded first
// and staged after, so that the next command can finish that after a kill.
import { isDeepStrictEqual } from 'node:util'
import type { Merged, Stage } from '../../git/diff/merge.js'
import { readIndex } from '../../git/index/index-reader.js'
import { markResolved, markUnmerged, unmergedPaths } from '../../git/index/unmerged.js'
import { type GitEntry, isGitlink } from '../../git/objects/entry.js'
import { readObject } from '../../git/objects/objects.js'
import { leafAt, type TreeEdit } from '../../git/objects/trees.js'
import { operationUnderWay } from '../../git/repository/operation.js'
import { RefusedError } from '../../system/errors.js'
import { pathText, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import type { Project } from '../project.js'
import type { Attempt } from '../store/attempts.js'
import type { ConflictedFile } from '../store/reconciliations.js'
import type { State } from '../store/state-format.js'
import type { OpenWorktree } from '../workspaces/pool/pooled-worktree.js'
import { markedPaths, markersRemain, refuseMarkers } from './conflicts.js'

interface Workspace {
  attempt: Attempt
  open: OpenWorktree
}

/** Any merge's markers, such as those that `git checkout --merge` writes. */
const ANY_MARKER = /^(<{7}|>{7}) /m

/** What to record of a merge onto `base`. */
export async function conflictedFiles(
  project: Project,
  base: State,
  { tree, conflicts }: Merged,
): Promise<ConflictedFile[]> {
  const marked = new Set(await markedPaths(project, base, tree))
  return conflicts
    .filter(({ stages }) => stages.length > 0)
    .map(({ path, stages }) => ({ path, stages, hasMarkers: marked.has(pathText(path)) }))
}

/** Puts the recorded conflicts into the workspace's index, unless they have been put there. */
export async function stageConflicts(
  project: Project,
  { attempt, open }: Workspace,
): Promise<void> {
  const { files = [], toStage = [] } = project.reconciliations.conflictOf(attempt.id) ?? {}
  if (toStage.length === 0) return
  // Without its skip-worktree flag, a file outside a sparse checkout would pass for deleted.
  const index = readIndex(open.repository.gitDir)
  await markUnmerged(
    open.repository,
    files.filter(({ path }) => toStage.includes(path) && !index.skips(path)),
  )
  project.reconciliations.setToStage(attempt.id, [])
}

/**
 * Takes the recorded conflicts out of the index, so that it can be saved as a tree. They come back
 * with `stageConflicts`. `tree` is the workspace's content.
 */
export async function unstageConflicts(
  project: Project,
  workspace: Workspace,
  tree: string,
): Promise<void> {
  const { attempt, open } = workspace
  const files = project.reconciliations.conflictOf(attempt.id)?.files
  if (!files) return
  await stageConflicts(project, workspace)
  const unmerged = await unmergedPaths(open.repository)
  const isRecorded = ([path, stages]: [TreePath, Stage[]]): boolean =>
    isDeepStrictEqual(files.find((file) => file.path === path)?.stages, stages)
  if (![...unmerged].every(isRecorded)) return
  const paths = [...unmerged.keys()]
  project.reconciliations.setToStage(attempt.id, paths)
  const edits = paths.map(async (path) => ({
    path,
    after: await leafAt(open.repository, tree, path),
  }))
  await markResolved(open.repository, await Promise.all(edits))
}

/**
 * Refuses `tree`, the workspace's content, if a conflict is unresolved in it. A text conflict whose
 * markers are gone is resolved, and is marked so in the index.
 */
export async function requireResolved(
  project: Project,
  workspace: Workspace,
  tree: string,
): Promise<void> {
  const { attempt, open } = workspace
  const conflict = project.reconciliations.conflictOf(attempt.id)
  if (!conflict && !operationUnderWay(open.repository)) return
  await stageConflicts(project, workspace)
  if (conflict) await refuseMarkers(project, project.states.get(attempt.baseId), tree)

  const recorded = new Map(conflict?.files?.map((file) => [file.path, file]))
  const [marked, unresolved, resolved]: [string[], string[], TreeEdit[]] = [[], [], []]
  for (const [path, stages] of await unmergedPaths(open.repository)) {
    const after = await leafAt(project.repository, tree, path)
    if (await gainedMarkers(project, after, stages)) marked.push(pathText(path))
    else if (wasEdited(after, stages, recorded.get(path))) resolved.push({ path, after })
    else unresolved.push(pathText(path))
  }
  if (marked.length > 0) throw markersRemain(marked)
  if (unresolved.length > 0) {
    throw new RefusedError('unmerged_paths', `no side is chosen for ${quoteList(unresolved)}`, {
      next: "make each as you want it, as with 'git checkout --ours' or '--theirs', then 'git add' or 'git rm' it",
      data: { paths: unresolved },
    })
  }
  await markResolved(open.repository, resolved)
}

/** Whether a path is the backup that `git mergetool` leaves of one of the attempt's conflicts. */
export function backupTest(project: Project, attemptId: string): (path: TreePath) => boolean {
  const files = project.reconciliations.conflictOf(attemptId)?.files ?? []
  const backups = new Set(files.map(({ path }) => `${path}.orig`))
  return (path) => backups.has(path)
}

/** Whether both sides changed a file, and it is no longer as the merge left it. */
function wasEdited(
  now: GitEntry | undefined,
  stages: readonly Stage[],
  recorded: ConflictedFile | undefined,
): boolean {
  const [ours, theirs] = [2, 3].map((number) => stages.find((stage) => stage.number === number))
  if (!now || !ours || !theirs) return false
  // The agent's own merges are not recorded. Where Git can write no markers, it leaves our side.
  return recorded ? recorded.hasMarkers : now.oid !== ours.oid
}

async function gainedMarkers(
  { repository }: Project,
  now: GitEntry | undefined,
  stages: readonly Stage[],
): Promise<boolean> {
  const hasMarkers = async (entry: GitEntry): Promise<boolean> =>
    !isGitlink(entry) &&
    ANY_MARKER.test((await readObject(repository, 'blob', entry.oid)).toString('latin1'))
  if (!now || !(await hasMarkers(now))) return false
  return !(await Promise.all(stages.map(hasMarkers))).includes(true)
}
