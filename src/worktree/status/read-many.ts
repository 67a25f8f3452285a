// Hashes many files on every core.
import type { TreePath } from '../../system/tree-path.js'
import { readEntry, type Seen, statPath } from '../files/read-entry.js'
import { forOwnPaths, onEveryCore, type Work } from './threads.js'

export interface ReadWork extends Work {
  job: 'read'
  clock: number
}

type Share = [position: number, seen: Seen | undefined][]

export async function readMany(root: string, paths: TreePath[], clock: number): Promise<Share> {
  return (await onEveryCore<ReadWork, Share>({ job: 'read', root, paths, clock }, readShare)).flat()
}

export function readShare(work: ReadWork): Share {
  const { root, clock } = work
  const share: Share = []
  forOwnPaths(work, (path, position) => {
    share.push([position, readEntry(root, path, statPath(root, path), { clock })])
  })
  return share
}
