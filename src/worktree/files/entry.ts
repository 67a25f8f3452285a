import { ancestorsOf, type TreePath } from '../../system/tree-path.js'

export type Kind =
  | 'file'
  | 'symlink'
  | 'directory'
  /** A nested repository's `.git` directory. It is never entered; `size` stands for its identity. */
  | 'gitdir'
  /** A nested repository's `.git` file, as a submodule has. */
  | 'gitfile'
  /** An untracked file above the size limit. It is never read; `oid` stands for its stat data. */
  | 'oversize'
  /** A file or a whole directory that cannot be read. `oid` stands for what little is known. */
  | 'unreadable'
  /** A FIFO, socket or device. It is never opened, and never covered. */
  | 'special'

/** Stored formats number the kinds in this order. */
export const KINDS: readonly Kind[] = [
  'file',
  'symlink',
  'directory',
  'gitdir',
  'gitfile',
  'oversize',
  'unreadable',
]

/** What is at one path on disk. */
export interface Entry {
  readonly kind: Kind
  /** Permission bits; 0 for a symlink. */
  readonly mode: number
  /** The Git blob id of the raw bytes or the link's target; empty where there is no content. */
  readonly oid: string
  readonly size: number
}

/** One path in two states. Undefined is absence. */
export interface Change {
  path: TreePath
  before: Entry | undefined
  after: Entry | undefined
}

export function hasContent(entry: Entry | undefined): entry is Entry {
  return entry?.kind === 'file' || entry?.kind === 'symlink' || entry?.kind === 'gitfile'
}

/** Whether the entry is what Git stores as a blob: a regular file or a symlink. */
export function isFile(entry: Entry | undefined): boolean {
  return entry?.kind === 'file' || entry?.kind === 'symlink'
}

/** Whether the path is the `.git` of a nested repository. */
export function isDotGit(path: TreePath): boolean {
  return path.endsWith('/.git')
}

/** The entry, if it is a regular file or a symlink. */
export function asFile(entry: Entry | undefined): Entry | undefined {
  return isFile(entry) ? entry : undefined
}

export function sameEntry(a: Entry | undefined, b: Entry | undefined): boolean {
  if (!a || !b) return a === b
  return a.kind === b.kind && a.oid === b.oid && a.mode === b.mode && a.size === b.size
}

export function isUnreadable({ before, after }: Change): boolean {
  return before?.kind === 'unreadable' || after?.kind === 'unreadable'
}

/** Leaves out what only seems created or deleted, being in a directory that one side could not read. */
export function withoutHidden(changes: Change[]): Change[] {
  const unreadable = new Set(changes.filter(isUnreadable).map(({ path }) => path))
  if (unreadable.size === 0) return changes
  return changes.filter(({ path }) => !ancestorsOf(path).some((above) => unreadable.has(above)))
}

/** A copy of the entry without any other fields that the object has, such as stat data. */
export function withoutStat(entry: Entry | undefined): Entry | undefined {
  return entry && { kind: entry.kind, mode: entry.mode, oid: entry.oid, size: entry.size }
}

/** A copy of the change that is fit to be stored: it has no stat data, and no other fields. */
export function bareChange({ path, before, after }: Change): Change {
  return { path, before: withoutStat(before), after: withoutStat(after) }
}
