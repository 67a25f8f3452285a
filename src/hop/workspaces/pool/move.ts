// Takes a pooled worktree from one Git tree to another, at the cost of what differs. Whatever is on
// disk and not in the old tree is set aside first, so a move that is cut short can be repeated.
import { type GitChange, isGitlink } from '../../../git/objects/entry.js'
import { leafAt, treeChanges } from '../../../git/objects/trees.js'
import { detachHead } from '../../../git/worktrees.js'
import { RaceError } from '../../../system/errors.js'
import { ancestorsOf, nameOf, pathText, type TreePath } from '../../../system/tree-path.js'
import { quoteList } from '../../../system/wording.js'
import { statPath } from '../../../worktree/files/read-entry.js'
import { rewrite, syncRewritten } from '../../../worktree/rewrite/rewrite.js'
import { pruneEmpty } from '../../checkout/files/folders.js'
import { planCheckout } from '../../checkout/files/from-git.js'
import { toGitChanges } from '../../checkout/files/to-git.js'
import { statusOf } from '../../checkout/files/worktree.js'
import type { Project } from '../../project.js'
import { affectsDependencies } from '../dependency-files.js'
import { forgetPathDependencies } from '../path-dependencies.js'
import type { OpenWorktree } from './pooled-worktree.js'
import { clearOut, setAside } from './trash.js'
import { moveIndex, restageIndex } from './worktree-index.js'

/** What a worktree is to hold: `tree` in its files and index, and `head` as its HEAD. */
export interface Position {
  tree: string
  head: string
}

/**
 * Prepares a worktree for reuse: it then holds nothing but `to` and what `hop.keep` covers.
 * Returns the ignored paths that it had, some of which may be gone.
 */
export async function resetWorktree(
  project: Project,
  open: OpenWorktree,
  to: Position,
): Promise<TreePath[]> {
  const from = open.row.tree!
  const [{ strays, ignored }, changes] = await Promise.all([
    removeStrays(project, open, from),
    treeChanges(project.repository, from, to.tree),
  ])
  const wanted = new Map<TreePath, GitChange>()
  for (const { path, before } of strays)
    wanted.set(path, { path, before: undefined, after: before })
  for (const change of changes) wanted.set(change.path, change)
  const { written } = await writeFiles(project, open, [...wanted.values()], to.tree)
  const indexChanges = await moveIndex(open, to.tree, written)
  recordPosition(project, open, to, [...wanted.values(), ...indexChanges])
  // Under other rules, what was kept as ignored may not be ignored any more.
  const hasOtherRules = [...wanted.keys()].some((path) => nameOf(path) === '.gitignore')
  return hasOtherRules ? (await removeStrays(project, open, to.tree)).ignored : ignored
}

/** Moves a worktree that stays with its attempt. Only paths where `from` and `to` differ change. */
export async function moveWorktree(
  project: Project,
  open: OpenWorktree,
  from: string,
  to: Position,
): Promise<void> {
  const [edits, changes] = await Promise.all([
    editsIn(open, from),
    treeChanges(project.repository, from, to.tree),
  ])
  const { written, sparse } = await writeFiles(project, open, changes, to.tree, edits)
  await restageIndex(open, to.tree, written, sparse)
  recordPosition(project, open, to, changes)
}

/** Undoes edits to the files of `to`, and leaves other files alone. */
export async function undoEdits(project: Project, open: OpenWorktree, to: Position): Promise<void> {
  const edits = (await editsIn(open, to.tree)).filter(({ before }) => before && !isGitlink(before))
  const back = edits.map(({ path, before }) => ({ path, before: undefined, after: before }))
  if (back.length === 0) return
  await moveIndex(open, to.tree, (await writeFiles(project, open, back, to.tree)).written)
}

export async function editsIn(open: OpenWorktree, tree: string): Promise<GitChange[]> {
  return toGitChanges(open, (await statusOf(open, tree)).differences, { store: false })
}

/** Sets aside every file that is not in `tree` or kept by `hop.keep`. Returns what it found. */
export async function removeStrays(
  project: Project,
  open: OpenWorktree,
  tree: string,
  { scan = false } = {},
): Promise<{ strays: GitChange[]; ignored: TreePath[] }> {
  const { differences, ignored, emptyDirectories } = await statusOf(open, tree, { scan })
  const found = await toGitChanges(open, differences, { store: false })
  const strays = found.filter(({ before, after }) => !(isGitlink(before) && isGitlink(after)))
  const paths = strays.filter(({ after }) => after).map(({ path }) => path)
  await clearOut(project, open.row, { paths, ignored })
  for (const directory of emptyDirectories) {
    const isSubmodule = await leafAt(project.repository, tree, directory)
    if (!isSubmodule) pruneEmpty(open.repository.root, directory)
  }
  return { strays, ignored }
}

async function writeFiles(
  project: Project,
  open: OpenWorktree,
  changes: GitChange[],
  tree: string,
  edits: GitChange[] = [],
): Promise<{ written: TreePath[]; sparse: TreePath[] }> {
  setAside(project, open.row, inTheWay(open.repository.root, changes, edits))
  const checkout = await planCheckout(open, changes, tree)
  try {
    // No intent is stored: repeating the move is how it is finished.
    const { skipped } = await rewrite(checkout.target, checkout.plan)
    if (skipped.length > 0) throw changedMeanwhile(skipped)
  } finally {
    checkout.finish()
  }
  // Otherwise a power cut could make the old files pass for the agent's edits.
  if (open.row.kind === 'workspace') syncRewritten(open.repository.root, checkout.plan.steps)
  const files = checkout.plan.steps.filter(({ after }) => after && after.kind !== 'directory')
  return { written: files.map(({ path }) => path), sparse: checkout.sparse }
}

function recordPosition(
  project: Project,
  open: OpenWorktree,
  to: Position,
  changes: GitChange[],
): void {
  detachHead(open.repository, to.head)
  forgetPathDependencies(
    open,
    changes.map(({ path }) => path),
  )
  const outdated = changes.some(({ path, after }) => affectsDependencies(path) || isGitlink(after))
  project.worktrees.updateUnsynced(open.row, {
    tree: to.tree,
    setup: outdated ? null : open.row.setup,
  })
}

/** The edited, untracked and ignored paths that `changes` would overwrite. */
function inTheWay(root: string, changes: GitChange[], edits: GitChange[]): TreePath[] {
  const edited = new Map(edits.map(({ path, after }) => [path, after?.oid]))
  const changing = new Set(changes.map(({ path }) => path))
  const obstacleOf = ({ path, before, after }: GitChange): TreePath | undefined => {
    for (const parent of ancestorsOf(path)) {
      const stats = statPath(root, parent)
      if (!stats) return undefined
      if (!stats.isDirectory()) return after && !changing.has(parent) ? parent : undefined
    }
    const stats = statPath(root, path)
    if (!stats) return undefined
    if (stats.isDirectory()) return after && !isGitlink(after) ? path : undefined
    const isUnsaved = edited.has(path) ? edited.get(path) !== after?.oid : !before
    return isUnsaved ? path : undefined
  }
  return [...new Set(changes.flatMap((change) => obstacleOf(change) ?? []))]
}

function changedMeanwhile(paths: TreePath[]): RaceError {
  const message = `${quoteList(paths.map(pathText))} changed while the workspace was being written`
  return new RaceError('workspace_changed', message, {
    next: 'stop what is writing there, then run the command again',
  })
}
