// All that is asked of a repository's objects and refs. nodegit and Git's plumbing each provide it.

/** One directory of a tree. Names hold one byte in each character. */
export type Directory = ReadonlyMap<string, { mode: number; oid: string }>

export interface StoredDirectory {
  oid: string
  entries: Directory
}

export interface Adapter {
  /** Undefined if the object is damaged, or is not here, as in a partial clone. Fetches nothing. */
  read(oid: string): Promise<Buffer | undefined>
  /** A commit must be UTF-8. Nothing is synced: see `syncObjects`. */
  write(type: 'blob' | 'commit', bytes: Buffer): Promise<string>
  /** `original` is a tree that `entries` differ little from. The entries' objects may be absent. */
  writeTree(entries: Directory, original?: StoredDirectory): Promise<string>
  /** Points a ref at `oid`, whatever it held. Syncs the ref, and runs no hook. */
  writeRef(name: string, oid: string): Promise<void>
  /** A three-way merge of trees that starts no program. Undefined if it does not come out clean. */
  merge?(base: string, ours: string, theirs: string): Promise<string | undefined>
}
