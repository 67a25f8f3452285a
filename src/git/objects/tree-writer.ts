// Writes one directory as a tree object.
import { isUtf8 } from 'node:buffer'
import { EMPTY_TREE, type GitEntry, GitMode } from './entry.js'
import {
  type Callback,
  native,
  type NativeOid,
  type NativeRepository,
  nodegit,
  openLibrary,
} from './nodegit.js'
import type { Repository } from '../repository/repository.js'
import { gitText, nulTerminated } from '../repository/run.js'

/** One directory. Names hold one byte in each character. */
export type Directory = ReadonlyMap<string, GitEntry>

export type NativeTree = object

interface Treebuilder {
  insert(name: string, oid: string, mode: number): unknown
  remove(name: string): number
  write(done: Callback<NativeOid>): void
}

interface Binding {
  Tree: { lookup(repository: NativeRepository, oid: string, done: Callback<NativeTree>): void }
  Treebuilder: {
    create(repository: NativeRepository, from: NativeTree | null, done: Callback<Treebuilder>): void
  }
}

const TYPES: Record<number, string> = { [GitMode.tree]: 'tree', [GitMode.gitlink]: 'commit' }

/** `original` is a stored tree that `entries` differ little from. */
export async function writeDirectory(
  location: Repository,
  entries: Directory,
  original: { oid: string; entries: Directory } = { oid: EMPTY_TREE, entries: new Map() },
): Promise<string> {
  const { repository } = await openLibrary(location)
  const from = original.oid === EMPTY_TREE ? null : await lookUpTree(repository, original.oid)
  const builder = await native<Treebuilder>((done) =>
    nodegit<Binding>().Treebuilder.create(repository, from, done),
  )
  for (const name of new Set([...original.entries.keys(), ...entries.keys()])) {
    const entry = entries.get(name)
    if (entry === original.entries.get(name)) continue
    if (!put(builder, Buffer.from(name, 'latin1'), entry)) return writeByGit(location, entries)
  }
  return (await native<NativeOid>((done) => builder.write(done))).tostrS()
}

export function lookUpTree(repository: NativeRepository, oid: string): Promise<NativeTree> {
  return native((done) => nodegit<Binding>().Tree.lookup(repository, oid, done))
}

/** False for what libgit2 cannot take: a name that is not UTF-8, an object not yet fetched. */
function put(builder: Treebuilder, name: Buffer, entry: GitEntry | undefined): boolean {
  if (!isUtf8(name)) return false
  if (!entry) return builder.remove(name.toString()) === 0
  try {
    builder.insert(name.toString(), entry.oid, entry.mode)
    return true
  } catch {
    return false
  }
}

function writeByGit(repository: Repository, entries: Directory): Promise<string> {
  const records = [...entries].map(
    ([name, { mode, oid }]) => `${mode.toString(8)} ${TYPES[mode] ?? 'blob'} ${oid}\t${name}`,
  )
  return gitText(repository, ['mktree', '-z', '--missing'], { input: nulTerminated(records) })
}
