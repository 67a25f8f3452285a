// Gives a tree what Git does not: included files, hooks and dependencies.
import { lstatSync } from 'node:fs'
import { EMPTY_TREE } from '../../git/tree-listing.js'
import { entryAt } from '../../git/trees.js'
import { onDisk, type TreePath } from '../../system/tree-path.js'
import { surveySite } from '../disk/site.js'
import { broughtPaths, type OpenTree, updateTree } from '../pool/pooled-tree.js'
import type { Project } from '../project.js'
import { rootSite } from '../root/site.js'
import { readMarker } from '../states/lineage.js'
import { copyPath, makeParents } from './copy.js'
import { includedFiles } from './included.js'
import { copyNodeModules, dropNodeModules, moduleFolders, type Source } from './node-modules.js'
import { setupCommand } from './setup.js'

/** The root first, then the attempt's workspace if there is one. */
export type Sources = [root: Source, ...workspace: Source[]]

export async function findSources(project: Project, workspace?: OpenTree): Promise<Sources> {
  const [root, own] = await Promise.all([
    surveySite(rootSite(project), readMarker(project)?.tree ?? EMPTY_TREE),
    workspace && surveySite(workspace, workspace.row.tree!),
  ])
  return [
    { root: project.repository.root, ignored: root.ignored },
    ...(workspace && own ? [{ root: workspace.repository.root, ignored: own.ignored }] : []),
  ]
}

/** Copies what is missing or out of date into a tree that has just been taken. Returns remarks. */
export async function copyIn(
  project: Project,
  open: OpenTree,
  sources: Sources,
  { onlyDependencies = false } = {},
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
