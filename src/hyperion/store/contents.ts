// The private backup store: each content once, named by its Git blob id.
import fs from 'node:fs'
import { blobId } from '../../git/objects/blob-id.js'
import { syncPath, TEMPORARY_SUFFIX } from '../../system/durable.js'
import type { Database } from '../../system/sqlite.js'
import type { TreePath } from '../../system/tree-path.js'
import { lookAt, type Seen } from '../../worktree/files/read-entry.js'
import { damaged } from './damage.js'

export type Content = Buffer | { file: string }

/** Above this, content is streamed to a file of its own. */
export const LARGEST_INLINE = 2 ** 20

export class Contents {
  readonly folder: string

  constructor(
    private readonly db: Database,
    stateFolder: string,
  ) {
    this.folder = `${stateFolder}/contents`
  }

  /** As stored, unverified. */
  get(oid: string): Content | undefined {
    const row = this.db.get<{ bytes: Buffer | null }>(
      'SELECT bytes FROM contents WHERE oid = ?',
      oid,
    )
    return row && (row.bytes ?? { file: this.fileOf(oid) })
  }

  /** One of a manifest's own parts, verified. */
  part(oid: string): Buffer {
    const bytes = this.get(oid)
    if (Buffer.isBuffer(bytes) && blobId(bytes) === oid) return bytes
    const state = bytes ? 'damaged' : 'missing'
    throw damaged(
      `manifest_${state}`,
      `the manifest part '${oid}' in '${this.db.file}' is ${state}`,
    )
  }

  condition(oid: string): 'intact' | 'damaged' | 'missing' {
    const content = this.get(oid)
    const found =
      content &&
      (Buffer.isBuffer(content) ? blobId(content) : lookAt(this.folder, oid as TreePath)?.oid)
    return !found ? 'missing' : found === oid ? 'intact' : 'damaged'
  }

  /** Null says that the content's own file is in place. */
  put(oid: string, bytes: Buffer | null, owner: number): void {
    this.db.run(
      `INSERT INTO contents (oid, owner, bytes) VALUES (?, ?, ?)
       ON CONFLICT DO UPDATE SET shared = 1, bytes = coalesce(excluded.bytes, bytes)`,
      oid,
      owner,
      bytes,
    )
  }

  /** Notes one more use of a content. Returns whether it is here. */
  retain(oid: string): boolean {
    return this.db.run('UPDATE contents SET shared = 1 WHERE oid = ?', oid) > 0
  }

  /** Saves a path of a tree as it is now, and returns what was saved. */
  putFile(root: string, path: TreePath, owner: number): Seen | undefined {
    const draft = this.draft()
    let whole: Buffer | undefined
    let fd: number | undefined
    let seen: Seen | undefined
    try {
      seen = lookAt(root, path, {
        sink: (piece, offset, size) => {
          whole = size <= LARGEST_INLINE ? piece : undefined
          if (whole) return
          if (offset === 0 && fd !== undefined) fs.closeSync(fd)
          if (offset === 0) fd = fs.openSync(draft, 'w', 0o600)
          fs.writeFileSync(fd!, piece)
        },
      })
      if (seen?.oid && whole) this.put(seen.oid, whole, owner)
      else if (seen?.oid) this.adopt(draft, seen.oid, owner)
    } finally {
      if (fd !== undefined) fs.closeSync(fd)
      if (fd !== undefined) fs.rmSync(draft, { force: true })
    }
    return seen
  }

  /** Whether a large content is here already, in which case it is retained. */
  retainLarge({ oid, size }: Pick<Seen, 'oid' | 'size'>): boolean {
    return (
      fs.statSync(this.fileOf(oid), { throwIfNoEntry: false })?.size === size && this.retain(oid)
    )
  }

  /** Where to write a large content before `adopt`. */
  draft(): string {
    return `${this.folder}/draft${TEMPORARY_SUFFIX}`
  }

  adopt(draft: string, oid: string, owner: number): void {
    syncPath(draft)
    fs.renameSync(draft, this.fileOf(oid))
    syncPath(this.folder)
    this.put(oid, null, owner)
  }

  /** Returns the file to delete once the transaction has committed, if there is one. */
  remove(oid: string): string[] {
    const sql = 'DELETE FROM contents WHERE oid = ? RETURNING bytes IS NULL AS isLarge'
    return this.db.get<{ isLarge: number }>(sql, oid)?.isLarge ? [this.fileOf(oid)] : []
  }

  private fileOf(oid: string): string {
    return `${this.folder}/${oid}`
  }
}
