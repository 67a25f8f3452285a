// `git fetch` and `git log --all` read every ref and its commit, so thousands of loose private refs
// would slow plain Git. `git pack-refs` is of no use here: it cannot be limited to our refs before
// Git 2.42, and nothing would prove its locks ours after a kill.
import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { syncPath } from '../../system/durable.js'
import { unlessAbsent } from '../../system/errors.js'
import { readIfPresent } from '../../system/read-file.js'
import { objectSizes } from '../objects/blobs.js'
import type { Location } from '../repository/discovery.js'
import type { Repository } from '../repository/repository.js'
import { git } from '../repository/run.js'
import { readLooseRef } from './read.js'
import { withRefLocks } from './ref-locks.js'

const HEADER = '# pack-refs with: peeled fully-peeled sorted \n'
/** A ref's line, with the line that follows it if it is an annotated tag. */
export const PACKED_RECORD = /^\w+ (.*)\n(?:\^.*\n)?/gm

/** The refs below `prefix` that have a file of their own. */
export function looseRefs({ commonDir }: Location, prefix: string): string[] {
  const names = unlessAbsent(() => readdirSync(join(commonDir, prefix))) ?? []
  return names.filter((name) => /^\w+$/.test(name)).map((name) => prefix + name)
}

/** Packs these private refs, which must name commits, and those commits. A damaged one stays loose. */
export async function packRefs(repository: Repository, names: readonly string[]): Promise<void> {
  const { commonDir } = repository
  const commitOf = (name: string): string => readLooseRef(commonDir, name) ?? ''
  const present = await objectSizes(repository, names.map(commitOf))
  if (present.size === 0) return
  await git(repository, ['pack-objects', '-q', '--window=0', `${commonDir}/objects/pack/pack`], {
    input: `${[...present.keys()].join('\n')}\n`,
  })

  const packed = join(commonDir, 'packed-refs')
  const files = names.map((name) => join(commonDir, name))
  await withRefLocks(repository, [...files, packed], (commit) => {
    const before = readIfPresent(packed)?.toString('latin1') ?? HEADER
    const records = new Map(
      Array.from(before.matchAll(PACKED_RECORD), ([record, name]) => [name!, record]),
    )
    const sound = names.filter((name) => present.has(commitOf(name)))
    for (const name of sound) records.set(name, `${commitOf(name)} ${name}\n`)
    const sorted = [...records.keys()].sort().map((name) => records.get(name))
    commit(packed, Buffer.from((/^#.*\n/.exec(before)?.[0] ?? '') + sorted.join(''), 'latin1'))
    syncPath(commonDir)
    for (const name of sound) rmSync(join(commonDir, name))
  })
}
