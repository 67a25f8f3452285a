// Git notes the stat data of each file that it checks out. Where it converted nothing, that index
// proves a file's raw bytes for as long as its stat data holds, so the first status reads no file.
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import type { Location } from '../../git/repository/discovery.js'
import { isGitlink } from '../../git/objects/entry.js'
import type { IndexFile } from '../../git/index/index-file.js'
import { indexFile, parseIndex } from '../../git/index/index-reader.js'
import { keepIndex } from '../../git/index/replace-index.js'
import { nameOf, parentOf, ROOT, type TreePath } from '../../system/tree-path.js'
import type { Entry } from '../files/entry.js'
import { asEntry } from './git-baseline.js'
import type { StatCache, Listing } from './stat-cache.js'
import type { StatEntry } from '../files/read-entry.js'

const RECORD_PREFIX = 'hop-checkout-'
const UNREAD_DIRECTORY: StatEntry = {
  kind: 'directory',
  mode: 0,
  oid: '',
  size: 0,
  ino: 0,
  mtimeMs: 0,
  ctimeMs: 0,
  racy: true,
}

/** Call when Git has just checked out all of the Git tree `tree`, converting nothing. */
export function recordCheckout(location: Location, tree: string): void {
  keepIndex(indexFile(location), join(location.gitDir, RECORD_PREFIX + tree))
}

/** Fills an empty stat cache from the record, if there is one. The next walk checks every entry. */
export function loadCheckoutRecord(statCache: StatCache, { gitDir }: Location): void {
  const name = readdirSync(gitDir).find((each) => each.startsWith(RECORD_PREFIX))
  const index = name && readRecord(join(gitDir, name))
  if (!index) return
  const notWritten = new Map<TreePath, Entry>()
  for (let position = 0; position < index.count; position++) {
    const entry = index.entryAt(position)
    const { path } = entry
    if (entry.skipWorktree || isGitlink(entry)) {
      notWritten.set(path, asEntry(entry))
      continue
    }
    const { kind, mode, oid } = asEntry(entry)
    const { size, ino, mtimeMs, ctimeMs } = index.statAt(position)
    const cached = { kind, mode, oid, size, ino, mtimeMs, ctimeMs, racy: ctimeMs >= index.mtimeMs }
    listWithParents(statCache, parentOf(path)).covered.set(nameOf(path), cached)
  }
  statCache.unsaved += index.count
  statCache.setBaseline(name.slice(RECORD_PREFIX.length), notWritten)
}

function listWithParents(statCache: StatCache, directory: TreePath): Listing {
  if (directory !== ROOT && !statCache.directories.has(directory)) {
    listWithParents(statCache, parentOf(directory)).covered.set(nameOf(directory), UNREAD_DIRECTORY)
  }
  return statCache.listingOf(directory)
}

/** Undefined for a damaged record. It is not synced, so a power cut may truncate it. */
function readRecord(file: string): IndexFile | undefined {
  try {
    const index = parseIndex(file)
    return index.isIntact() ? index : undefined
  } catch {
    return undefined
  }
}
