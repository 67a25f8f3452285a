// Trees, read and written at a cost that follows the paths concerned. They are parsed
// here because nodegit gives names as UTF-8, and a name may be any bytes.
import { LruCache } from '../../system/lru-cache.js'
import { byPath, childOf, ROOT, type TreePath } from '../../system/tree-path.js'
import type { Directory, StoredDirectory } from '../backend/adapter.js'
import { adapterFor } from '../backend/backend.js'
import { formatOfId } from '../repository/object-format.js'
import type { Repository } from '../repository/repository.js'
import { type GitChange, type GitEntry, GitMode, sameGitEntry } from './entry.js'
import { readObject } from './objects.js'

/** What a path is to hold; undefined deletes it. A GitChange will do. */
export interface TreeEdit {
  path: TreePath
  after: GitEntry | undefined
}

const cache = new LruCache<Promise<Directory>>(2000)

function readDirectory(repository: Repository, tree: string): Promise<Directory> {
  if (tree === formatOfId(tree).emptyTree) return Promise.resolve(new Map())
  const key = repository.commonDir + tree
  return cache.get(key, () => {
    const directory = readObject(repository, 'tree', tree).then((bytes) =>
      parse(bytes, formatOfId(tree).idBytes),
    )
    directory.catch(() => cache.forget(key))
    return directory
  })
}

/** What `tree` holds at `path`, which may be a directory. */
export async function entryAt(
  repository: Repository,
  tree: string,
  path: TreePath,
): Promise<GitEntry | undefined> {
  let entry: GitEntry | undefined = { mode: GitMode.tree, oid: tree }
  for (const name of path ? path.split('/') : []) {
    if (!isTree(entry)) return undefined
    entry = (await readDirectory(repository, entry!.oid)).get(name)
  }
  return entry
}

/** The file, link or gitlink at `path`. A directory counts as nothing. */
export async function leafAt(
  repository: Repository,
  tree: string,
  path: TreePath,
): Promise<GitEntry | undefined> {
  return leafOf(await entryAt(repository, tree, path))
}

/** `tree` with these edits. Each changed directory is written once; an emptied one goes. */
export async function editTree(
  repository: Repository,
  tree: string,
  edits: readonly TreeEdit[],
): Promise<string> {
  if (edits.length === 0) return tree
  const { emptyTree } = formatOfId(tree)

  async function edit(oid: string, edits: readonly TreeEdit[], offset: number): Promise<string> {
    const original = await readDirectory(repository, oid)
    const entries = new Map(original)
    const below = new Map<string, TreeEdit[]>()
    for (const each of edits) {
      const end = each.path.indexOf('/', offset)
      const name = each.path.slice(offset, end < 0 ? undefined : end)
      if (end >= 0) (below.get(name) ?? below.set(name, []).get(name)!).push(each)
      else if (each.after) entries.set(name, each.after)
      else if (!isTree(entries.get(name))) entries.delete(name)
    }
    const editBelow = async ([name, inner]: [string, TreeEdit[]]): Promise<void> => {
      const old = entries.get(name)
      const edited = await edit(subtreeOf(old) ?? emptyTree, inner, offset + name.length + 1)
      if (edited !== emptyTree) entries.set(name, { mode: GitMode.tree, oid: edited })
      else if (isTree(old)) entries.delete(name)
    }
    await Promise.all([...below].map(editBelow))
    return entries.size || offset === 0
      ? writeDirectory(repository, entries, { oid, entries: original })
      : emptyTree
  }

  return edit(tree, edits, 0)
}

interface TreeComparison {
  /** In path order. A rename is two changes. */
  changes: GitChange[]
  /** The directories of `to` that differ from `from`. */
  newTrees: string[]
}

/** Compares two trees in this process. Hop's verifier must ask Git instead, to stay independent. */
export async function compareTrees(
  repository: Repository,
  from: string,
  to: string,
): Promise<TreeComparison> {
  const changes: GitChange[] = []
  const newTrees: string[] = []
  const { emptyTree } = formatOfId(to)

  async function compare(directory: TreePath, from: string, to: string): Promise<void> {
    if (from === to) return
    newTrees.push(to)
    const [old, now] = await Promise.all([
      readDirectory(repository, from),
      readDirectory(repository, to),
    ])
    const below: Promise<void>[] = []
    for (const name of new Set([...old.keys(), ...now.keys()])) {
      const [a, b] = [old.get(name), now.get(name)]
      if (sameGitEntry(a, b)) continue
      const path = childOf(directory, name)
      const [before, after] = [leafOf(a), leafOf(b)]
      if (!sameGitEntry(before, after)) changes.push({ path, before, after })
      below.push(compare(path, subtreeOf(a) ?? emptyTree, subtreeOf(b) ?? emptyTree))
    }
    await Promise.all(below)
  }

  await compare(ROOT, from, to)
  return { changes: changes.sort(byPath), newTrees }
}

export async function treeChanges(
  repository: Repository,
  from: string,
  to: string,
): Promise<GitChange[]> {
  return (await compareTrees(repository, from, to)).changes
}

function isTree(entry: GitEntry | undefined): boolean {
  return entry?.mode === GitMode.tree
}

function subtreeOf(entry: GitEntry | undefined): string | undefined {
  return isTree(entry) ? entry!.oid : undefined
}

/** Early Git stored modes such as 100664, which it now reads as 100644. */
function leafOf(entry: GitEntry | undefined): GitEntry | undefined {
  if (!entry || isTree(entry)) return undefined
  if (entry.mode >> 12 !== GitMode.file >> 12) return entry
  return { mode: entry.mode & 0o100 ? GitMode.executable : GitMode.file, oid: entry.oid }
}

function parse(bytes: Buffer, idBytes: number): Directory {
  const entries = new Map<string, GitEntry>()
  for (let start = 0; start < bytes.length;) {
    const space = bytes.indexOf(0x20, start)
    const end = bytes.indexOf(0, space)
    if (space < 0 || end < 0) throw new Error('a tree object is malformed')
    entries.set(bytes.toString('latin1', space + 1, end), {
      mode: parseInt(bytes.toString('latin1', start, space), 8),
      oid: bytes.toString('hex', end + 1, end + 1 + idBytes),
    })
    start = end + 1 + idBytes
  }
  return entries
}

/** Writes one directory as a tree object. `original` is a tree that `entries` differ little from. */
export async function writeDirectory(
  repository: Repository,
  entries: Directory,
  original?: StoredDirectory,
): Promise<string> {
  return (await adapterFor(repository)).writeTree(entries, original)
}
