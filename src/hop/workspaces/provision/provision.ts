// Provisioning gives a worktree what Git does not: included files, hooks and dependencies.
import { lstatSync } from 'node:fs'
import { entryAt } from '../../../git/objects/trees.js'
import { onDisk, type TreePath } from '../../../system/tree-path.js'
import { statusOf } from '../../checkout/files/worktree.js'
import type { Project } from '../../project.js'
import { copiedPaths } from '../../store/worktrees.js'
import { copyPath, makeParents } from '../copy.js'
import { linkPathDependencies } from '../path-dependencies.js'
import type { OpenWorktree } from '../pool/pooled-worktree.js'
import type { Taken } from '../pool/take.js'
import { includedFiles } from './included-files.js'
import { copyNodeModules, dropNodeModules, moduleFolders, type Source } from './node-modules.js'
import { readRootStatus, type RootStatus } from './root-status.js'
import { setupCommand } from './setup.js'

/** The root first, then the attempt's workspace if there is one. */
type Sources = [root: Source, ...workspace: Source[]]

export interface Provisioning {
  /** The root's status, if the caller is reading it already. */
  rootStatus?: Promise<RootStatus>
  /** The attempt's workspace, whose dependencies may be newer than the root's. */
  workspace?: OpenWorktree
  onlyDependencies?: boolean
}

/** Provisions the worktree once it is taken, and lends it to `use` with any notes. */
export async function withProvisionedWorktree<T>(
  project: Project,
  taking: Promise<Taken>,
  provisioning: Provisioning,
  use: (open: OpenWorktree, notes: string[]) => Promise<T>,
): Promise<T> {
  const sources = findSources(project, provisioning)
  // Both have ended before either failure is thrown, so that no lock is left held.
  await Promise.allSettled([taking, sources])
  const { open, lock } = await taking
  try {
    await linkPathDependencies(project.repository.root, open)
    return await use(open, await copyIn(project, open, await sources, provisioning))
  } finally {
    lock.release()
  }
}

async function findSources(
  project: Project,
  { rootStatus, workspace }: Provisioning,
): Promise<Sources> {
  const [root, own] = await Promise.all([
    rootStatus ?? readRootStatus(project),
    // A failure is ignored, since another command may be parking the workspace right now.
    workspace && statusOf(workspace, workspace.row.tree!).catch(() => undefined),
  ])
  return [
    { root: project.repository.root, ignored: root.ignored },
    ...(workspace && own ? [{ root: workspace.repository.root, ignored: own.ignored }] : []),
  ]
}

/** Copies what is missing or out of date into a worktree. Returns notes for the user. */
async function copyIn(
  project: Project,
  open: OpenWorktree,
  sources: Sources,
  { onlyDependencies }: Provisioning,
): Promise<string[]> {
  const [{ root: from, ignored }] = sources
  const to = open.repository.root
  const copiesModules = setupCommand(project.config) === undefined
  const files = onlyDependencies ? [] : await untracked(open, includedFiles(project, ignored))
  const folders = await untracked(open, [...new Set(sources.flatMap(moduleFolders))])
  if (copiesModules) dropNodeModules(open, await untracked(open, copiedPaths(open.row)), sources)

  // The copies are recorded before they are made, so that no crash can let a secret into a state.
  const copiedFiles = JSON.stringify([...files, ...folders])
  if (copiedFiles !== open.row.copiedFiles) project.worktrees.update(open.row, { copiedFiles })
  for (const path of files) {
    if (makeParents(to, path) && !lstatSync(onDisk(to, path), { throwIfNoEntry: false })) {
      copyPath({ from, to }, path)
    }
  }
  if (!copiesModules) return []
  const usable = new Set(folders)
  const withUsable = ({ root, ignored }: Source): Source => ({
    root,
    ignored: ignored.filter((path) => usable.has(path)),
  })
  return copyNodeModules(open, sources.map(withUsable))
}

/** The paths that the worktree does not track. It may track one that the root ignores. */
async function untracked(
  { repository, row }: OpenWorktree,
  paths: TreePath[],
): Promise<TreePath[]> {
  const entries = await Promise.all(paths.map((path) => entryAt(repository, row.tree!, path)))
  return paths.filter((_path, index) => !entries[index])
}
