// Reads index files from disk, once for as long as they stay the same.
import { readFileSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { CommandError, errorCode } from '../../system/errors.js'
import { LruCache } from '../../system/lru-cache.js'
import { statStamp } from '../../system/read-file.js'
import type { Location } from '../repository/discovery.js'
import { emptyIndex, IndexFile } from './index-file.js'
import { decodeIndex } from './index-format.js'

// Each watched worktree holds on to its index, so a board of any size finds them all here. Of the
// others, only the last few are kept in memory.
const known = new LruCache<{ stamp: string; index: WeakRef<IndexFile> }>(1000)
const kept = new LruCache<IndexFile>(16)

export function indexFile({ gitDir }: Pick<Location, 'gitDir'>): string {
  return join(gitDir, 'index')
}

/** A worktree's real index; empty if there is none yet. The same object until the file changes. */
export function readIndex(gitDir: string): IndexFile {
  const file = indexFile({ gitDir })
  const stamp = statStamp(file)
  const last = known.peek(file)
  let index = last?.index.deref()
  if (!index || last?.stamp !== stamp) index = stamp ? parseIndex(file, index) : emptyIndex()
  known.set(file, { stamp, index: new WeakRef(index) })
  return kept.set(file, index)
}

/** Any index file in a Git folder, such as a draft. */
export function parseIndex(file: string, previous?: IndexFile): IndexFile {
  try {
    // The time is taken first: too old a time only makes Git more careful.
    const { mtimeMs } = statSync(file)
    const readShared = (id: string): Buffer =>
      readFileSync(join(dirname(file), `sharedindex.${id}`))
    const plain = decodeIndex(readFileSync(file), readShared)
    return new IndexFile(plain, mtimeMs, previous && new WeakRef(previous))
  } catch (cause) {
    if (errorCode(cause) === 'EACCES') throw cause
    const message = `cannot read '${file}': ${(cause as Error).message}`
    throw new CommandError('index_unreadable', message, {
      next: "move it away, then run 'git reset' or roll back to make it anew",
      cause,
    })
  }
}
