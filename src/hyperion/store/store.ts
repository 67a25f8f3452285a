// A worktree's checkpoints and backups, in `hyperion/` of its Git directory. Callers hold its lock.
import { existsSync, mkdirSync, statSync } from 'node:fs'
import type { Location } from '../../git/repository/discovery.js'
import type { ObjectFormat } from '../../git/repository/object-format.js'
import { diskUse } from '../../system/disk-use.js'
import { syncPath, writeDurably } from '../../system/durable.js'
import { CommandError, requireFormat } from '../../system/errors.js'
import { newId } from '../../system/ids.js'
import { LruCache } from '../../system/lru-cache.js'
import { Database, LARGEST_WAL } from '../../system/sqlite.js'
import { sameEntry } from '../../worktree/files/entry.js'
import { Coverage } from '../../worktree/ignore/coverage.js'
import type { Baseline } from '../../worktree/status/stat-cache.js'
import { type Base, Bases } from './base.js'
import { type CheckpointRow, Checkpoints } from './checkpoints.js'
import { Contents } from './contents.js'
import { unlessDamaged } from './damage.js'
import { Layer } from './layer.js'
import { Log } from './restoration-log.js'
import { SavedIndex } from './saved-index.js'
import { MIGRATIONS } from './schema.js'
import { MANIFEST_VERSION, Snapshot } from './snapshot.js'
import { Steps } from './steps.js'
import { Turns } from './turns.js'

export function storeFolderOf({ gitDir }: Location): string {
  return `${gitDir}/hyperion`
}

/** A new path in `aside/`, for a store that cannot be used. */
export function placeForDamagedStore(folder: string): string {
  mkdirSync(`${folder}/aside`, { recursive: true, mode: 0o700 })
  return `${folder}/aside/${newId('store-')}`
}

/** Starting afresh in silence would pass a lost store off as an empty one. */
export function requireDatabase(folder: string): void {
  const file = `${folder}/store.db`
  if (!existsSync(`${folder}/created`) || statSync(file, { throwIfNoEntry: false })?.size) return
  throw new CommandError('store_missing', `the backup store '${file}' is missing`, {
    next: "put it back, or run 'git hyperion doctor --repair' to start a new one",
  })
}

export class Store {
  readonly checkpoints: Checkpoints
  readonly bases: Bases
  readonly contents: Contents
  readonly log: Log
  readonly turns: Turns
  readonly steps: Steps
  private readonly inode: number
  // All of these are immutable, so no other process can outdate them.
  private readonly snapshots = new LruCache<Snapshot>(8)
  private readonly layers = new LruCache<Layer>(16)
  private readonly indexes = new LruCache<SavedIndex>(4)
  private readonly coverages = new LruCache<Coverage>(4)

  private constructor(
    readonly folder: string,
    readonly format: ObjectFormat,
    private readonly db: Database,
  ) {
    this.checkpoints = new Checkpoints(db)
    this.bases = new Bases(db, `${folder}/bases`)
    this.contents = new Contents(db, format)
    this.log = new Log(db)
    this.turns = new Turns(db)
    this.steps = new Steps(db)
    this.inode = statSync(db.file).ino
  }

  static async open(folder: string, format: ObjectFormat): Promise<Store> {
    requireDatabase(folder)
    mkdirSync(`${folder}/bases`, { recursive: true, mode: 0o700 })
    const db = await Database.open(`${folder}/store.db`, MIGRATIONS)
    if (!existsSync(`${folder}/created`)) {
      syncPath(`${folder}/..`)
      writeDurably(`${folder}/created`, `${new Date().toISOString()}\n`)
    }
    return new Store(folder, format, db)
  }

  get file(): string {
    return this.db.file
  }

  /** Repositories that rollbacks moved out of the worktree, and stores that were given up. */
  get asideFolder(): string {
    return `${this.folder}/aside`
  }

  /** For temporary files. Each rewrite empties it. */
  scratchFolder(): string {
    const folder = `${this.folder}/rewrite`
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    return folder
  }

  /** False if the folder has been deleted or replaced since it was opened. */
  isCurrent(): boolean {
    return statSync(this.file, { throwIfNoEntry: false })?.ino === this.inode
  }

  /** A transaction that survives a power cut. */
  transaction<T>(action: () => T): T {
    return this.db.transaction(action)
  }

  /** A transaction that a power cut may undo, until the next durable one. */
  unsyncedTransaction<T>(action: () => T): T {
    return this.db.unsyncedTransaction(action)
  }

  /** The bytes in use by all checkpoints. */
  size(): number {
    return this.db.get<{ size: number }>(
      `SELECT (page_count - freelist_count) * page_size + (SELECT total(size) FROM bases) AS size
       FROM pragma_page_count, pragma_freelist_count, pragma_page_size`,
    )!.size
  }

  /** Gives freed space back, and leaves no freed bytes in the WAL. */
  shrink(): void {
    this.db.exec('PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)')
  }

  /** For a quiet moment: syncs what recent rollbacks wrote in `root`, and empties a swollen WAL. */
  settle(root: string): void {
    this.log.settle(root)
    if (diskUse(`${this.file}-wal`) > LARGEST_WAL) this.shrink()
  }

  /** Throws if the database or its log is damaged. */
  check(): void {
    requireSound(this.db)
    this.log.rows()
  }

  close(): void {
    this.db.close()
  }

  /** The checkpoint must be active. */
  snapshotOf({ id }: Pick<CheckpointRow, 'id'>): Snapshot {
    return this.snapshots.get(id, () => {
      const manifest = this.checkpoints.read(id, 'manifest')
      requireFormat(manifest.version, MANIFEST_VERSION, this.file)
      return new Snapshot(this, this.bases.get(manifest.base), manifest)
    })
  }

  /** Spares the next command the reading of a snapshot that was just recorded. */
  remember(snapshot: Snapshot): Snapshot {
    return this.snapshots.set(snapshot.id, snapshot)
  }

  layer(oid: string): Layer {
    return this.layers.get(oid, () => new Layer(this.contents.manifestPart(oid)))
  }

  savedIndex(base: Base, delta: string | null): SavedIndex {
    const make = (): SavedIndex =>
      new SavedIndex(base, delta ? this.contents.manifestPart(delta) : undefined)
    return this.indexes.get(`${base.record.id} ${delta}`, make)
  }

  coverageOf({ manifest: { rules } }: Snapshot): Coverage {
    return this.coverages.get(rules!, () => Coverage.decode(this.contents.manifestPart(rules!)))
  }

  /** A snapshot, as something that the stat cache can be compared with. */
  baselineOf(snapshot: Snapshot): Baseline {
    return {
      id: snapshot.id,
      same: sameEntry,
      entries: async () => snapshot.entries(),
      entriesDifferingFrom: async (id) => {
        const paths = unlessDamaged(() => snapshot.pathsApartFrom(this.snapshotOf({ id })))
        return paths && new Map([...paths].map((path) => [path, snapshot.get(path)]))
      },
    }
  }
}

export function requireSound(db: Database): void {
  const sql = 'SELECT quick_check AS result FROM pragma_quick_check'
  const { result } = db.get<{ result: string }>(sql)!
  if (result === 'ok') return
  throw new CommandError('database_damaged', `'${db.file}' is damaged: ${result}`, {
    next: "run 'git hyperion doctor --repair'",
  })
}
