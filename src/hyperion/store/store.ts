// Everything under `.hyperion/`. Callers hold its lock.
import { existsSync, mkdirSync, statSync } from 'node:fs'
import { blobId } from '../../git/objects/blob-id.js'
import { writeDurably } from '../../system/durable.js'
import { CommandError, requireFormat } from '../../system/errors.js'
import { Recent } from '../../system/recent.js'
import { Database } from '../../system/sqlite.js'
import { readIfPresent } from '../../system/stamp.js'
import { Coverage } from '../../worktree/ignore/coverage.js'
import { sameEntry } from '../../worktree/files/entry.js'
import type { Baseline } from '../../worktree/status/stat-cache.js'
import { Base, type BaseRecord } from './base.js'
import { Contents } from './contents.js'
import { lostFile } from './damage.js'
import type { Origin } from './journal.js'
import { Layer } from './layer.js'
import { Log } from './log.js'
import { SavedIndex } from './saved-index.js'
import { MIGRATIONS } from './schema.js'
import { type Manifest, MANIFEST_VERSION, Snapshot } from './snapshot.js'

/** A row of `checkpoints`; see the schema. */
export interface CheckpointRow {
  seq: number
  id: string
  createdAt: string
  origin: Origin
  label: string | null
  agent: string | null
  session: string | null
  offered: number
  position: string
  filesChanged: number
  size: number
  manifest: string | null
  base: string | null
}

/** Every column but `undo`, which can be long. */
export const COLUMNS =
  'seq, id, createdAt, origin, label, agent, session, offered, position, filesChanged, size, manifest, base'

export class Store {
  readonly contents: Contents
  readonly log: Log
  private readonly inode: number
  // All of these are immutable and named by their content, so no other process can outdate them.
  private readonly snapshots = new Recent<Snapshot>(8)
  private readonly bases = new Recent<Base>(2)
  private readonly layers = new Recent<Layer>(16)
  private readonly indexes = new Recent<SavedIndex>(4)
  private readonly coverages = new Recent<Coverage>(4)

  private constructor(
    readonly folder: string,
    readonly db: Database,
  ) {
    this.contents = new Contents(db, folder)
    this.log = new Log(db, folder)
    this.inode = statSync(db.file).ino
  }

  static async open(folder: string): Promise<Store> {
    const [file, marker] = [`${folder}/store.db`, `${folder}/created`]
    const isNew = !existsSync(marker)
    // Starting afresh in silence would pass a lost store off as an empty one.
    if (!isNew && !statSync(file, { throwIfNoEntry: false })?.size) {
      throw new CommandError('store_missing', `the backup store '${file}' is missing`, {
        next: "put it back, or run 'git hyperion doctor --repair' to start a new one",
      })
    }
    for (const name of ['checkpoints', 'bases', 'contents']) {
      mkdirSync(`${folder}/${name}`, { recursive: true, mode: 0o700 })
    }
    const store = new Store(folder, await Database.open(file, MIGRATIONS))
    if (isNew) writeDurably(marker, `${new Date().toISOString()}\n`)
    return store
  }

  /** False if the folder has been deleted or replaced since it was opened. */
  isCurrent(): boolean {
    return statSync(this.db.file, { throwIfNoEntry: false })?.ino === this.inode
  }

  folderOf(id: string): string {
    return `${this.folder}/checkpoints/${id}`
  }

  /** The first row that `rest`, the end of a query, selects. */
  row(rest: string, ...values: (string | number)[]): CheckpointRow | undefined {
    return this.db.get(`SELECT ${COLUMNS} FROM checkpoints ${rest}`, ...values)
  }

  rows(rest: string, ...values: (string | number)[]): CheckpointRow[] {
    return this.db.all(`SELECT ${COLUMNS} FROM checkpoints ${rest}`, ...values)
  }

  /** Reads and verifies an active checkpoint's manifest. */
  snapshotOf({ id, manifest: hash, base }: CheckpointRow): Snapshot {
    const file = `${this.folderOf(id)}/manifest.json`
    const bytes = readIfPresent(file)
    if (!bytes || blobId(bytes) !== hash) throw lostFile('manifest', file, bytes)
    return this.snapshots.get(id, () => {
      const manifest = JSON.parse(bytes.toString()) as Manifest
      requireFormat(manifest.version, MANIFEST_VERSION, file)
      return new Snapshot(this, this.base(base!), manifest)
    })
  }

  remember(snapshot: Snapshot): Snapshot {
    this.bases.set(snapshot.base.record.id, snapshot.base)
    return this.snapshots.set(snapshot.id, snapshot)
  }

  base(id: string): Base {
    return this.bases.get(id, () => {
      const { record } = this.db.get<{ record: string }>(
        'SELECT record FROM bases WHERE id = ?',
        id,
      )!
      return new Base(this.folder, JSON.parse(record) as BaseRecord)
    })
  }

  layer(oid: string): Layer {
    return this.layers.get(oid, () => new Layer(this.contents.part(oid)))
  }

  savedIndex(base: Base, delta: string | null): SavedIndex {
    const make = (): SavedIndex =>
      new SavedIndex(base, delta ? this.contents.part(delta) : undefined)
    return this.indexes.get(`${base.record.id} ${delta}`, make)
  }

  coverageOf({ manifest: { rules } }: Snapshot): Coverage {
    return this.coverages.get(rules!, () => Coverage.decode(this.contents.part(rules!)))
  }

  /** A snapshot, as something that the ledger can be compared with. */
  baselineOf(snapshot: Snapshot): Baseline {
    return {
      id: snapshot.id,
      same: sameEntry,
      entries: async () => snapshot.entries(),
      entriesDifferingFrom: async (id) => {
        const paths = unlessDamaged(() => {
          const other = this.snapshotNamed(id)
          return other && snapshot.pathsApartFrom(other)
        })
        return paths && new Map([...paths].map((path) => [path, snapshot.get(path)]))
      },
    }
  }

  private snapshotNamed(id: string): Snapshot | undefined {
    const known = this.snapshots.peek(id)
    const row = known ? undefined : this.row('WHERE id = ? AND manifest IS NOT NULL', id)
    return row ? this.snapshotOf(row) : known
  }
}

/** For work that has another way to go on when a stored part is lost. */
export function unlessDamaged<T>(action: () => T): T | undefined {
  try {
    return action()
  } catch (error) {
    if (error instanceof CommandError && /^(journal|manifest|base)_/.test(error.code))
      return undefined
    throw error
  }
}
