import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { TreePath } from '../../system/tree-path.js'
import { diffTrees } from '../diff/tree-listing.js'
import type { Repository } from '../repository/repository.js'
import { ScratchIndex } from './scratch-index.js'

/** `tree`, with what `source` has at these paths. Unlike `editTree`, this is Git's own work. */
export async function replacePaths(
  repository: Repository,
  tree: string,
  paths: readonly TreePath[],
  source: string,
): Promise<string> {
  if (paths.length === 0) return tree
  const wanted = new Set(paths)
  const changes = (await diffTrees(repository, tree, source)).filter(({ path }) => wanted.has(path))
  const folder = mkdtempSync(join(tmpdir(), 'hop-index-'))
  try {
    const index = new ScratchIndex(repository, join(folder, 'index'))
    await index.setTree(tree)
    await index.set(changes.map(({ path, after }) => [path, after]))
    return await index.writeTree()
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}
