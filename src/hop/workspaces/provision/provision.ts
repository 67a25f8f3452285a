// Gives a tree what Git does not: included files, hooks and dependencies.
import { lstatSync } from 'node:fs'
import { entryAt } from '../../../git/objects/trees.js'
import { onDisk, type TreePath } from '../../../system/tree-path.js'
import { statusOf } from '../../checkout/files/worktree.js'
import { broughtPaths, type OpenTree, updateTree } from '../pool/pooled-tree.js'
import type { Taken } from '../pool/take.js'
import type { Project } from '../../project.js'
import { copyPath, makeParents } from './copy.js'
import { type Glance, glanceAtRoot } from './root-status.js'
import { includedFiles } from './included.js'
import { copyNodeModules, dropNodeModules, moduleFolders, type Source } from './node-modules.js'
import { setupCommand } from './setup.js'

/** The root first, then the attempt's workspace if there is one. */
type Sources = [root: Source, ...workspace: Source[]]

export interface Fitting {
  /** A look at the root that is under way already. */
  glance?: Promise<Glance>
  /** A second place to find dependencies in. */
  workspace?: OpenTree
  onlyDependencies?: boolean
}

/** Lends `use` the tree that is being taken, once it is fitted out, and remarks on how that went. */
export async function withFittedTree<T>(
  project: Project,
  taking: Promise<Taken>,
  fitting: Fitting,
  use: (open: OpenTree, notes: string[]) => Promise<T>,
): Promise<T> {
  const [taken, sources] = await Promise.allSettled([taking, findSources(project, fitting)])
  if (taken.status === 'rejected') throw taken.reason
  const { open, lock } = taken.value
  try {
    if (sources.status === 'rejected') throw sources.reason
    return await use(open, await copyIn(project, open, sources.value, fitting))
  } finally {
    lock.release()
  }
}

async function findSources(project: Project, { glance, workspace }: Fitting): Promise<Sources> {
  const [root, own] = await Promise.all([
    glance ?? glanceAtRoot(project),
    // It may be parked at this very moment.
    workspace && statusOf(workspace, workspace.row.tree!).catch(() => undefined),
  ])
  return [
    { root: project.repository.root, ignored: root.ignored },
    ...(workspace && own ? [{ root: workspace.repository.root, ignored: own.ignored }] : []),
  ]
}

/** Copies what is missing or out of date into a tree that has just been taken. Returns remarks. */
async function copyIn(
  project: Project,
  open: OpenTree,
  sources: Sources,
  { onlyDependencies }: Fitting,
): Promise<string[]> {
  const [{ root: from, ignored }] = sources
  const to = open.repository.root
  const copiesModules = setupCommand(project) === undefined
  const files = onlyDependencies ? [] : await untracked(open, includedFiles(project, ignored))
  const folders = await untracked(open, [...new Set(sources.flatMap(moduleFolders))])
  if (copiesModules) dropNodeModules(open, await untracked(open, broughtPaths(open.row)), sources)

  // On record before it is there, so that no crash can let a copied secret into a state.
  const brought = JSON.stringify([...files, ...folders])
  if (brought !== open.row.brought) updateTree(project, open.row, { brought })
  for (const path of files) {
    if (makeParents(to, path) && !lstatSync(onDisk(to, path), { throwIfNoEntry: false })) {
      copyPath({ from, to }, path)
    }
  }
  if (!copiesModules) return []
  const usable = new Set(folders)
  return copyNodeModules(
    open,
    sources.map(({ root, ignored }) => ({ root, ignored: ignored.filter((p) => usable.has(p)) })),
  )
}

/** What the root ignores, this tree may track. */
async function untracked({ repository, row }: OpenTree, paths: TreePath[]): Promise<TreePath[]> {
  const entries = await Promise.all(paths.map((path) => entryAt(repository, row.tree!, path)))
  return paths.filter((_path, index) => !entries[index])
}
