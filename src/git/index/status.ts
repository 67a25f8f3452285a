import { readSync } from 'node:fs'
import { withOpen } from '../../system/durable.js'
import { unlessAbsent } from '../../system/errors.js'
import type { TreePath } from '../../system/tree-path.js'
import { indexFile } from './index-reader.js'
import type { Repository } from '../repository/repository.js'
import { gitRecords } from '../repository/run.js'

/** What `git status` says. It trusts the index's stat data, so it proves nothing about content. */
export async function gitStatus(
  repository: Repository,
): Promise<{ changed: TreePath[]; ignored: TreePath[] }> {
  const options = ['--no-renames', '-uall', '--ignored=matching', '--ignore-submodules=dirty']
  const args = ['status', '--porcelain', '-z', ...options]
  const records = await gitRecords(repository, args, { starts: 'filters' })
  const paths = (ignored: boolean): TreePath[] =>
    records
      .filter((record) => record.startsWith('!!') === ignored)
      .map((record) => record.slice('XY '.length).replace(/\/$/, '') as TreePath)
  return { changed: paths(false), ignored: paths(true) }
}

/** Whether a checkout, or a submodule of it, has changes or untracked files, whatever it is set to show. */
export async function hasEdits(checkout: Repository): Promise<boolean> {
  const args = [
    'status',
    '--porcelain',
    '-z',
    '--untracked-files=normal',
    '--ignore-submodules=none',
  ]
  return (await gitRecords(checkout, args, { starts: 'filters' })).length > 0
}

/** Reads only the index's header. */
export function countIndexEntries(repository: Repository): number {
  const header = Buffer.alloc(12)
  unlessAbsent(() => withOpen(indexFile(repository), 'r', (fd) => readSync(fd, header)))
  return header.readUInt32BE(8)
}
