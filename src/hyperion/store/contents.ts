// The backups: each content once, named by its Git blob id. The ids of pieces and of a manifest's
// parts never meet Git's, and are SHA-1 in every repository.
import {
  blobHasher,
  blobId,
  formatOfId,
  type ObjectFormat,
} from '../../git/repository/object-format.js'
import type { Database } from '../../system/sqlite.js'
import type { TreePath } from '../../system/tree-path.js'
import { hasContent } from '../../worktree/files/entry.js'
import { orUnreadable, readPath, type StatEntry } from '../../worktree/files/read-entry.js'
import { damaged } from './damage.js'
import { pack, unpack } from './opaque.js'
import { PieceCutter } from './piece-cutter.js'

/** A large backup is read a piece at a time. */
export type Backup = Buffer | { size: number; pieces: Iterable<Buffer> }

export type Condition = 'intact' | 'damaged' | 'missing' | 'dropped'

/** A file above this size is large, and is stored in pieces. */
export const LARGEST_WHOLE = 2 ** 20

export function piecesOf(backup: Backup): Iterable<Buffer> {
  return Buffer.isBuffer(backup) ? [backup] : backup.pieces
}

export class Contents {
  /** How much this process has written, after compression. */
  bytesWritten = 0

  constructor(
    private readonly db: Database,
    private readonly format: ObjectFormat,
  ) {}

  /** The caller must check the backup against its id. */
  get(oid: string): Backup | undefined {
    const row = this.db.get<{ id: number; size: number; bytes: Buffer | null }>(
      'SELECT id, size, bytes FROM contents WHERE oid = ? AND NOT dropped',
      oid,
    )
    if (!row) return undefined
    return row.bytes ? unpack(row.bytes) : { size: row.size, pieces: this.readPieces(row.id) }
  }

  /** A layer, a set of rules or an index that a manifest names, checked against its id. */
  manifestPart(oid: string): Buffer {
    const bytes = this.get(oid)
    if (Buffer.isBuffer(bytes) && blobId(bytes) === oid) return bytes
    const state = bytes ? 'damaged' : 'missing'
    const message = `the manifest part '${oid}' in '${this.db.file}' is ${state}`
    throw damaged(`manifest_${state}`, message)
  }

  condition(oid: string): Condition {
    const backup = this.get(oid)
    if (!backup) return this.isDropped(oid) ? 'dropped' : 'missing'
    const size = Buffer.isBuffer(backup) ? backup.length : backup.size
    const hasher = blobHasher(size, formatOfId(oid))
    for (const piece of piecesOf(backup)) hasher.update(piece)
    return hasher.digest('hex') === oid ? 'intact' : 'damaged'
  }

  isDropped(oid: string): boolean {
    return this.db.get('SELECT 1 FROM contents WHERE oid = ? AND dropped', oid) !== undefined
  }

  /** The large contents that have not been dropped. */
  large(): { oid: string; owner: number; size: number }[] {
    return this.db.all('SELECT oid, owner, size FROM contents WHERE bytes IS NULL AND NOT dropped')
  }

  ownedBy(seq: number): { oid: string; shared: number }[] {
    return this.db.all('SELECT oid, shared FROM contents WHERE owner = ?', seq)
  }

  ownedByLaterThan(seq: number): { oid: string }[] {
    return this.db.all('SELECT oid FROM contents WHERE owner > ?', seq)
  }

  passOn(fromSeq: number, toSeq: number): void {
    this.db.run('UPDATE contents SET owner = ? WHERE owner = ?', toSeq, fromSeq)
  }

  /** Gives `seq` the contents of all later numbers. */
  passBackTo(seq: number): void {
    this.db.run('UPDATE contents SET owner = ? WHERE owner > ?', seq, seq)
  }

  put(oid: string, bytes: Buffer, owner: number): void {
    this.putRow(oid, owner, bytes.length, this.pack(bytes))
  }

  /** Notes one more use of a content. Returns whether it is here. */
  retain(oid: string): boolean {
    return this.db.run('UPDATE contents SET shared = 1 WHERE oid = ? AND NOT dropped', oid) > 0
  }

  /** Saves a path of a worktree as it is now, and returns what was saved. */
  putFile(root: string, path: TreePath, owner: number): StatEntry | undefined {
    return this.db.transaction(() => {
      let whole: Buffer | undefined
      let cutter: PieceCutter
      let pieces: number[] = []
      // A file that changes while it is read is read again, which abandons the pieces so far.
      let abandoned: number[] = []
      const sink = (bytes: Buffer, offset: number, size: number): void => {
        if (offset === 0)
          [cutter, abandoned, pieces] = [new PieceCutter(), abandoned.concat(pieces), []]
        whole = size <= LARGEST_WHOLE ? bytes : undefined
        if (whole) return
        for (const piece of cutter.cut(bytes, offset + bytes.length === size))
          pieces.push(this.putPiece(piece))
      }
      const seen = orUnreadable(root, path, () =>
        readPath(root, path, { sink, format: this.format }),
      )
      const file = hasContent(seen) ? seen : undefined
      if (file && whole) this.put(file.oid, whole, owner)
      else if (file) this.setPieces(this.putRow(file.oid, owner, file.size, null), pieces)
      this.removeUnusedPieces(file ? abandoned : abandoned.concat(pieces))
      return seen
    })
  }

  /** Frees a large content's pieces. Its row stays, to tell a dropped backup from a lost one. */
  drop(oid: string): void {
    const sql = 'UPDATE contents SET dropped = 1 WHERE oid = ? RETURNING id'
    this.setPieces(this.db.get<{ id: number }>(sql, oid)!.id, [])
  }

  remove(oid: string): void {
    const sql = 'DELETE FROM contents WHERE oid = ? RETURNING id'
    this.setPieces(this.db.get<{ id: number }>(sql, oid)!.id, [])
  }

  private putRow(oid: string, owner: number, size: number, bytes: Buffer | null): number {
    return this.db.get<{ id: number }>(
      `INSERT INTO contents (oid, owner, size, bytes) VALUES (?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET shared = 1, dropped = 0, size = excluded.size,
         bytes = coalesce(excluded.bytes, bytes)
       RETURNING id`,
      oid,
      owner,
      size,
      bytes,
    )!.id
  }

  /** A stored piece is compared before it is reused, so that damage spreads to no new version. */
  private putPiece(bytes: Buffer): number {
    const oid = blobId(bytes)
    const known = this.db.get<{ id: number; bytes: Buffer }>(
      'SELECT id, bytes FROM pieces WHERE oid = ?',
      oid,
    )
    if (known && unpack(known.bytes).equals(bytes)) return known.id
    return this.db.get<{ id: number }>(
      `INSERT INTO pieces (oid, bytes) VALUES (?, ?)
       ON CONFLICT DO UPDATE SET bytes = excluded.bytes RETURNING id`,
      oid,
      this.pack(bytes),
    )!.id
  }

  private setPieces(content: number, pieces: number[]): void {
    const replaced = this.db.all<{ piece: number }>(
      'DELETE FROM content_pieces WHERE content = ? RETURNING piece',
      content,
    )
    for (const [position, piece] of pieces.entries())
      this.db.run('INSERT INTO content_pieces VALUES (?, ?, ?)', content, position, piece)
    this.removeUnusedPieces(replaced.map(({ piece }) => piece))
  }

  private removeUnusedPieces(candidates: number[]): void {
    const sql = `DELETE FROM pieces WHERE id = ?
      AND NOT EXISTS (SELECT 1 FROM content_pieces WHERE piece = pieces.id)`
    for (const id of candidates) this.db.run(sql, id)
  }

  private *readPieces(content: number): Iterable<Buffer> {
    const sql = `SELECT bytes FROM content_pieces JOIN pieces ON pieces.id = piece
      WHERE content = ? AND position = ?`
    for (let position = 0; ; position++) {
      const piece = this.db.get<{ bytes: Buffer }>(sql, content, position)
      if (!piece) return
      yield unpack(piece.bytes)
    }
  }

  private pack(bytes: Buffer): Buffer {
    const packed = pack(bytes)
    this.bytesWritten += packed.length
    return packed
  }
}
