// Hashes many files on every core.
import type { ObjectFormat } from '../../git/repository/object-format.js'
import type { TreePath } from '../../system/tree-path.js'
import { readEntry, type Seen, statPath } from '../files/read-entry.js'
import { forEachClaimedPath, onEveryCore, type ThreadJob } from './threads.js'

export interface ReadWork extends ThreadJob {
  job: 'read'
  options: { clock: number; format: ObjectFormat }
}

type Results = [position: number, entry: Seen | undefined][]

export async function readMany(
  root: string,
  paths: TreePath[],
  options: ReadWork['options'],
): Promise<Results> {
  return (
    await onEveryCore<ReadWork, Results>({ job: 'read', root, paths, options }, readShare)
  ).flat()
}

export function readShare(work: ReadWork): Results {
  const { root, options } = work
  const results: Results = []
  forEachClaimedPath(work, (path, position) => {
    results.push([position, readEntry(root, path, statPath(root, path), options)])
  })
  return results
}
