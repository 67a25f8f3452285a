// A base is the part of a worktree that one commit holds, and the index as it was then. A ref, its
// "pin", keeps that commit from `git gc`. Checkpoints share a base, and record how they differ.
import { existsSync, readFileSync } from 'node:fs'
import { basename } from 'node:path'
import { IndexFile } from '../../git/index/index-file.js'
import { decodeIndex } from '../../git/index/index-format.js'
import type { Location } from '../../git/repository/discovery.js'
import { blobId } from '../../git/repository/object-format.js'
import { diskUse } from '../../system/disk-use.js'
import { writeDurably } from '../../system/durable.js'
import { unlessAbsent } from '../../system/errors.js'
import { lazy } from '../../system/lazy.js'
import { LruCache } from '../../system/lru-cache.js'
import type { Database } from '../../system/sqlite.js'
import type { TreePath } from '../../system/tree-path.js'
import { damaged } from './damage.js'
import { Layer } from './layer.js'
import { invert, packRecord, unpackRecord } from './opaque.js'

export interface BaseRecord {
  id: string
  /** Null before the first commit. */
  commit: string | null
  pin: string | null
  /** The number of files in the layer. */
  files: number
  hashes: Record<Part, string>
  /** The index's paths whose blobs the commit lacks. */
  staged: TreePath[]
}

type Part = 'layer' | 'index'
const PARTS: Part[] = ['layer', 'index']

export class Base {
  readonly layer = lazy(() => new Layer(this.read('layer')))
  readonly index = lazy(() => new IndexFile(decodeIndex(this.read('index'))))

  constructor(
    private readonly folder: string,
    readonly record: BaseRecord,
    private readonly known: Partial<Record<Part, Buffer>> = {},
  ) {}

  static write(
    folder: string,
    record: Omit<BaseRecord, 'hashes'>,
    parts: Record<Part, Buffer>,
  ): Base {
    const hashes = { layer: blobId(parts.layer), index: blobId(parts.index) }
    const base = new Base(folder, { ...record, hashes }, parts)
    // The parts are mostly hashes, and each new process reads them, so they are not compressed.
    for (const part of PARTS) writeDurably(base.fileOf(part), invert(parts[part]))
    return base
  }

  static filesOf(folder: string, id: string): string[] {
    return PARTS.map((part) => `${folder}/${id}.${part}`)
  }

  isOnDisk(): boolean {
    return PARTS.every((part) => existsSync(this.fileOf(part)))
  }

  /** Checks the files themselves, whatever is held in memory. */
  verify(): void {
    for (const part of PARTS) this.readFile(part)
  }

  private read(part: Part): Buffer {
    return this.known[part] ?? this.readFile(part)
  }

  private readFile(part: Part): Buffer {
    const bytes = unlessAbsent(() => invert(readFileSync(this.fileOf(part))))
    if (bytes && blobId(bytes) === this.record.hashes[part]) return bytes
    const [file, state] = [this.fileOf(part), bytes ? 'damaged' : 'missing'] as const
    throw damaged(`base_${state}`, `the base '${file}' is ${state}`, { file })
  }

  private fileOf(part: Part): string {
    return `${this.folder}/${this.record.id}.${part}`
  }
}

export const PINS = 'refs/hyperion/'

/** Each worktree has its own folder of refs, so that its `gc` removes no pin that another needs. */
export function pinPrefixOf({ gitDir, commonDir }: Location): string {
  return gitDir === commonDir ? `${PINS}main/` : `${PINS}worktrees/${basename(gitDir)}/`
}

export class Bases {
  private readonly loaded = new LruCache<Base>(2)

  constructor(
    private readonly db: Database,
    readonly folder: string,
  ) {}

  get(id: string): Base {
    return this.loaded.get(id, () => {
      const row = this.db.get<{ record: Buffer }>('SELECT record FROM bases WHERE id = ?', id)
      const record = row && unpackRecord<BaseRecord>(row.record)
      if (record) return new Base(this.folder, record)
      throw damaged('base_damaged', `the base '${id}' in '${this.db.file}' is damaged`)
    })
  }

  /** Oldest first. */
  all(): { id: string; pin: string | null; isUsed: number }[] {
    return this.db.all(
      `SELECT id, pin, EXISTS (SELECT 1 FROM checkpoints WHERE base = bases.id) AS isUsed
       FROM bases ORDER BY rowid`,
    )
  }

  hasPin(pin: string): boolean {
    return this.db.get('SELECT 1 FROM bases WHERE pin = ?', pin) !== undefined
  }

  /** Records a base whose files `Base.write` has written. */
  add(base: Base): void {
    const { record } = base
    const size = Base.filesOf(this.folder, record.id).reduce((sum, file) => sum + diskUse(file), 0)
    const sql = 'INSERT INTO bases VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING'
    this.db.run(sql, record.id, record.pin, size, packRecord(record))
    this.loaded.set(record.id, base)
  }

  remove(id: string): void {
    this.db.run('DELETE FROM bases WHERE id = ?', id)
  }
}
