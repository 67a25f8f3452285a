// The stat cache on disk, in columns, so that a new process stats files and need not hash them. A
// cache file that is missing, damaged or of another format is simply not used.
import { createHash } from 'node:crypto'
import { deserialize, serialize } from 'node:v8'
import type { ObjectFormat } from '../../git/repository/object-format.js'
import { writeDurably } from '../../system/durable.js'
import { readIfPresent } from '../../system/read-file.js'
import type { TreePath } from '../../system/tree-path.js'
import { Coverage } from '../ignore/coverage.js'
import { KINDS } from '../files/entry.js'
import { type BaselineDiff, StatCache } from './stat-cache.js'

interface SavedStatCache {
  statCache: StatCache
  coverage: Coverage
  indexChecksums: [TreePath, string][]
}

interface StoredColumns {
  rules: Buffer
  indexChecksums: [TreePath, string][]
  [BASELINE_DIFF_KEY]: BaselineDiff | undefined
  directories: [path: TreePath, count: number, listedAt: number, uncovered?: Set<string>][]
  names: string
  oids: string
  numbers: Float64Array
}

// The format's own words for the stat cache and its `baselineDiff`. Saved files hold them.
const MAGIC = Buffer.from('ledger 1\n')
const BASELINE_DIFF_KEY = 'drift'
const DIGEST_BYTES = 20
const NUMBERS_PER_ENTRY = 5
const RACY_BIT = 1 << 16

export function saveStatCache(
  file: string,
  format: ObjectFormat,
  { statCache, coverage, indexChecksums }: SavedStatCache,
): void {
  const directories: StoredColumns['directories'] = []
  const [names, oids, numbers]: [string[], string[], number[]] = [[], [], []]
  for (const [path, { covered, listedAt, uncovered }] of statCache.directories) {
    directories.push([path, covered.size, listedAt, uncovered])
    for (const [name, { kind, mode, oid, size, ino, mtimeMs, ctimeMs, racy }] of covered) {
      names.push(name)
      oids.push(oid)
      numbers.push(
        (racy ? RACY_BIT : 0) | (KINDS.indexOf(kind) << 12) | mode,
        size,
        ino,
        mtimeMs,
        ctimeMs,
      )
    }
  }
  const body = serialize({
    rules: coverage.encode(),
    indexChecksums,
    [BASELINE_DIFF_KEY]: statCache.baselineDiff,
    directories,
    names: names.join('/'),
    oids: oids.join('/'),
    numbers: Float64Array.from(numbers),
  } satisfies StoredColumns)
  writeDurably(file, Buffer.concat([MAGIC, digestOf(body, format), body]), { sync: false })
  statCache.unsaved = 0
}

export function loadStatCache(file: string, format: ObjectFormat): SavedStatCache | undefined {
  const bytes = readIfPresent(file)
  if (!bytes) return undefined
  const body = bytes.subarray(MAGIC.length + DIGEST_BYTES)
  const header = Buffer.concat([MAGIC, digestOf(body, format)])
  if (!bytes.subarray(0, header.length).equals(header)) return undefined

  const stored = deserialize(body) as StoredColumns
  const { rules, indexChecksums, directories, numbers } = stored
  const [names, oids] = [stored.names.split('/'), stored.oids.split('/')]
  const statCache = new StatCache()
  let row = 0
  for (const [path, count, listedAt, uncovered] of directories) {
    const { covered } = Object.assign(statCache.listingOf(path), { listedAt, uncovered })
    for (const end = row + count; row < end; row++) {
      const at = row * NUMBERS_PER_ENTRY
      const bits = numbers[at]!
      covered.set(names[row]!, {
        kind: KINDS[(bits >> 12) & 0xf]!,
        mode: bits & 0o7777,
        oid: oids[row]!,
        size: numbers[at + 1]!,
        ino: numbers[at + 2]!,
        mtimeMs: numbers[at + 3]!,
        ctimeMs: numbers[at + 4]!,
        racy: (bits & RACY_BIT) !== 0,
      })
    }
    if (uncovered) statCache.partlyCovered.add(path)
  }
  statCache.baselineDiff = stored[BASELINE_DIFF_KEY]
  return { statCache, coverage: Coverage.decode(rules), indexChecksums }
}

/** It also covers the ids' format, and V8's version: an older Node cannot read a newer one's data. */
function digestOf(body: Buffer, format: ObjectFormat): Buffer {
  const version = process.versions.v8.split('.')[0]!
  return createHash('sha1').update(`${format.name} ${version}`).update(body).digest()
}
