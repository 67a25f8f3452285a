// From the disk to Git: what `git add -A` would make of the paths that differ. It is done
// in-process unless Git may convert the file.
import { readFileSync, readlinkSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { ConversionRules } from '../../../git/index/conversion.js'
import { ScratchIndex } from '../../../git/index/scratch-index.js'
import { type GitChange, type GitEntry, GitMode, sameGitEntry } from '../../../git/objects/entry.js'
import { openObjects } from '../../../git/objects/objects.js'
import type { Config } from '../../../git/repository/config.js'
import { blobId, formatOfId } from '../../../git/repository/object-format.js'
import { RefusedError } from '../../../system/errors.js'
import { onDisk, pathText, type TreePath } from '../../../system/tree-path.js'
import { quoteList } from '../../../system/wording.js'
import type { Entry } from '../../../worktree/files/entry.js'
import { readPath } from '../../../worktree/files/read-entry.js'
import type { Difference } from '../../../worktree/status/status.js'
import { ConversionCache } from './conversion-cache.js'
import { gitlinkOf, isRepository, isSubmodule } from './submodules.js'
import { configOf, makeScratchFolder, maxFileSize, type Worktree } from './worktree.js'

/** Git streams a larger file; we would hold it in memory. */
export const LARGEST_IN_PROCESS = 16 * 2 ** 20

const FILES_AT_ONCE = 8

interface Storing {
  /** True writes the blobs, and refuses what no state may hold. False only computes their ids. */
  store: boolean
}

interface Present extends Difference {
  onDisk: Entry
}

export async function toGitChanges(
  worktree: Worktree,
  differences: readonly Difference[],
  { store }: Storing,
): Promise<GitChange[]> {
  if (differences.length === 0) return []
  const config = await configOf(worktree)
  if (store) refuseUnstorable(worktree, config, differences)
  const present = differences.filter(
    (each): each is Present => each.onDisk?.kind === 'file' || each.onDisk?.kind === 'symlink',
  )
  const oids = await blobsOf(worktree, config, present, { store })

  const entryOf = ({ path, inTree, onDisk: entry }: Difference): GitEntry | undefined => {
    if (isRepository(entry)) return gitlinkOf(worktree.repository, path, inTree)
    const oid = entry?.kind === 'oversize' ? entry.oid : oids.get(path)
    return entry && oid ? { mode: modeOf(config, entry, inTree), oid } : undefined
  }
  return differences
    .map((each) => ({ path: each.path, before: each.inTree, after: entryOf(each) }))
    .filter(({ before, after }) => !sameGitEntry(before, after))
}

function modeOf(config: Config, entry: Entry, inTree: GitEntry | undefined): number {
  if (entry.kind === 'symlink') return GitMode.symlink
  if (inTree?.mode === GitMode.symlink && !config.flag('core.symlinks', true)) return inTree.mode
  const executable = config.flag('core.fileMode', true)
    ? entry.mode & 0o100
    : inTree?.mode === GitMode.executable
  return executable ? GitMode.executable : GitMode.file
}

async function blobsOf(
  worktree: Worktree,
  config: Config,
  present: Present[],
  { store }: Storing,
): Promise<Map<TreePath, string>> {
  const rules = new ConversionRules(worktree.repository, config)
  const cache = new ConversionCache(worktree, rules)

  async function withoutGit({ path, inTree, onDisk: entry }: Present): Promise<string | undefined> {
    if (entry.oid === inTree?.oid) return entry.oid
    const isLink = entry.kind === 'symlink'
    const { filters, stripsCr } = isLink ? { filters: false, stripsCr: false } : rules.at(path)
    const known = filters || stripsCr ? cache.get(path, entry.oid) : entry.oid
    // A known id suffices unless the blob must be stored and the tree does not hold it already.
    if (known && (!store || known === inTree?.oid)) return known
    if (filters || entry.size > LARGEST_IN_PROCESS) return undefined
    const file = onDisk(worktree.repository.root, path)
    const bytes = isLink ? readlinkSync(file, 'buffer') : readFileSync(file)
    if (stripsCr && bytes.includes('\r\n')) return undefined
    return store
      ? (await openObjects(worktree.repository)).write('blob', bytes)
      : blobId(bytes, formatOfId(entry.oid))
  }

  const oids = new Map<TreePath, string>()
  const queue = present.values()
  const work = async (): Promise<void> => {
    for (const each of queue) {
      const oid = await withoutGit(each)
      if (oid) oids.set(each.path, oid)
    }
  }
  await Promise.all(Array.from({ length: FILES_AT_ONCE }, work))

  const left = present.filter(({ path }) => !oids.has(path))
  if (left.length === 0) return oids
  const converted = await throughGit(worktree, rules, left, { store })
  for (const { path, onDisk: entry } of left) {
    const oid = converted.get(path)
    if (!oid) continue
    oids.set(path, oid)
    // Git may have read newer bytes than the status did.
    const now = readPath(worktree.repository.root, path, { format: formatOfId(oid) })
    if (now?.oid === entry.oid) cache.set(path, entry.oid, oid)
  }
  cache.save()
  return oids
}

/** `git hash-object` will not do: under `text=auto`, the outcome depends on the indexed blob. */
async function throughGit(
  worktree: Worktree,
  rules: ConversionRules,
  files: Present[],
  storing: Storing,
): Promise<Map<TreePath, string>> {
  const paths = files.map(({ path }) => path)
  const starts = paths.some((path) => rules.at(path).filters) ? 'filters' : undefined
  const scratch = makeScratchFolder(worktree)
  try {
    const index = new ScratchIndex(worktree.repository, join(scratch, 'index'), starts)
    const old = files.filter(({ inTree }) => inTree && inTree.mode !== GitMode.gitlink)
    await index.set([
      ...rules.indexedAttributes(paths),
      ...old.map(({ path, inTree }) => [path, inTree] as const),
    ])
    await index.add(paths, storing)
    return await index.oids()
  } finally {
    rmSync(scratch, { recursive: true, force: true })
  }
}

function refuseUnstorable(worktree: Worktree, config: Config, all: readonly Difference[]): void {
  const named = (test: (each: Difference) => boolean): string[] =>
    all.filter(test).map(({ path }) => pathText(path))

  refuseNestedRepositories(
    named(
      ({ path, inTree, onDisk }) =>
        isRepository(onDisk) && !isSubmodule(worktree.repository, path, inTree),
    ),
  )
  const limit = maxFileSize(config)
  const isLarge = ({ inTree, onDisk }: Difference): boolean =>
    onDisk?.kind === 'oversize' || (!inTree && onDisk?.kind === 'file' && onDisk.size > limit)
  refuseLargeFiles(named(isLarge), limit)
}

export function refuseNestedRepositories(paths: string[]): void {
  if (paths.length === 0) return
  const message = `cannot record a nested repository that is not a submodule: ${quoteList(paths)}`
  throw new RefusedError('nested_repository', message, {
    next: "ignore it in .gitignore, move it away, or add it with 'git submodule add'",
    data: { paths },
  })
}

export function refuseLargeFiles(paths: string[], limit: number): void {
  if (paths.length === 0) return
  const message = `cannot record a new file of more than ${limit} bytes: ${quoteList(paths)}`
  throw new RefusedError('file_too_large', message, {
    next: "ignore it in .gitignore, move it away, or raise 'hop.maxFileSize'",
    data: { paths },
  })
}
