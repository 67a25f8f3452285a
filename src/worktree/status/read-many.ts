// Hashes many files on every core.
import type { TreePath } from '../../system/tree-path.js'
import { readEntry, type Seen, statPath } from '../files/read-entry.js'
import { forEachClaimedPath, onEveryCore, type ThreadJob } from './threads.js'

export interface ReadWork extends ThreadJob {
  job: 'read'
  clock: number
}

type Results = [position: number, entry: Seen | undefined][]

export async function readMany(root: string, paths: TreePath[], clock: number): Promise<Results> {
  return (
    await onEveryCore<ReadWork, Results>({ job: 'read', root, paths, clock }, readShare)
  ).flat()
}

export function readShare(work: ReadWork): Results {
  const { root, clock } = work
  const results: Results = []
  forEachClaimedPath(work, (path, position) => {
    results.push([position, readEntry(root, path, statPath(root, path), { clock })])
  })
  return results
}
