// Reads a store of format 1, which release 0.1.0 kept in `.hyperion/`, and copies it into today's.
import { existsSync } from 'node:fs'
import { blobId } from '../../git/repository/object-format.js'
import { writeDurably } from '../../system/durable.js'
import { Database } from '../../system/sqlite.js'
import { readIfPresent, readText } from '../../system/read-file.js'
import type { TreePath } from '../../system/tree-path.js'
import { Base, type BaseRecord } from './base.js'
import type { CheckpointRow, Undo } from './checkpoints.js'
import { type Journal, JOURNAL_VERSION } from './journal-file.js'
import { damagedLog, type Restoration } from './restoration-log.js'
import { invert } from './opaque.js'
import type { Manifest } from './snapshot.js'
import { requireDatabase, requireSound, type Store } from './store.js'

type OldRow = Omit<CheckpointRow, 'turn' | 'lacksTurnStart' | 'hasDropped'> & {
  /** The hash of `manifest.json`. */
  manifest: string | null
  undo: string | null
}

interface OldLogRow {
  finishedAt: number | null
  /** The text of journals and manifests that may not have reached the disk, by path. */
  files: Record<string, string>
  restoration?: Omit<Restoration, 'root'>
}

/**
 * Migrations that shut the old release out of its database: a new process of it refuses the
 * version, and one that has the database open finds no tables. The first is for an empty database.
 */
const SHUT_OUT = [
  'CREATE TABLE checkpoints (seq); CREATE TABLE log (seq)',
  'ALTER TABLE checkpoints RENAME TO moved_checkpoints; ALTER TABLE log RENAME TO moved_log',
]

/** Keeps each transaction's WAL small. */
const BYTES_PER_TRANSACTION = 32 * 2 ** 20

/**
 * Adds the checkpoints that `store` lacks, after those that it has. They appear in one transaction,
 * and running it again is harmless. `root` is the worktree that holds `folder`.
 */
export async function importFormat1(store: Store, folder: string, root: string): Promise<void> {
  requireDatabase(folder)
  if (!existsSync(`${folder}/store.db`)) return
  const db = await Database.open(`${folder}/store.db`, SHUT_OUT)
  try {
    const rows = db
      .all<OldRow>('SELECT * FROM moved_checkpoints ORDER BY seq')
      .filter(({ id }) => !store.checkpoints.byId(id))
    if (rows.length === 0) return
    requireSound(db)
    const log = readLog(db)
    const logged: OldLogRow['files'] = Object.assign({}, ...log.map(({ files }) => files))
    const read = (path: string): string | undefined => logged[path] ?? readText(`${folder}/${path}`)
    const offset = store.checkpoints.newest()?.seq ?? 0

    importContents(store, db, folder, offset)
    const bases = copyBases(store, db, folder)
    store.transaction(() => {
      for (const base of bases) store.bases.add(base)
      for (const row of rows) importCheckpoint(store, row, offset, root, read)
      for (const { restoration, finishedAt } of store.log.unfinished() ? [] : log) {
        if (restoration && rows.some(({ id }) => id === restoration.saved))
          store.log.append({ ...restoration, root }, finishedAt)
      }
    })
  } finally {
    db.close()
  }
}

function readLog(db: Database): OldLogRow[] {
  return db
    .all<{ finishedAt: number | null; record: string }>('SELECT * FROM moved_log ORDER BY seq')
    .map(({ finishedAt, record }) => {
      const json = record.slice(record.indexOf(' ') + 1)
      if (record !== `${blobId(Buffer.from(json))} ${json}`) damagedLog(db)
      return { ...JSON.parse(json), finishedAt }
    })
}

function importContents(store: Store, db: Database, folder: string, offset: number): void {
  const { contents } = store
  const waiting = db.all<{ oid: string; owner: number; shared: number }>(
    'SELECT oid, owner, shared FROM contents ORDER BY rowid DESC',
  )
  const importSome = (): void => {
    const full = contents.bytesWritten + BYTES_PER_TRANSACTION
    while (waiting.length > 0 && contents.bytesWritten < full) {
      const { oid, owner, shared } = waiting.pop()!
      const sql = 'SELECT bytes FROM contents WHERE oid = ?'
      const { bytes } = db.get<{ bytes: Buffer | null }>(sql, oid)!
      // What is damaged is kept under the id of the bytes that it has, and replaces nothing whole.
      if (bytes) contents.put(blobId(bytes), bytes, owner + offset)
      else contents.putFile(folder, `contents/${oid}` as TreePath, owner + offset)
      if (shared) contents.retain(oid)
    }
  }
  while (waiting.length > 0) store.unsyncedTransaction(importSome)
}

function copyBases(store: Store, db: Database, folder: string): Base[] {
  return db.all<{ record: string }>('SELECT record FROM bases ORDER BY rowid').map((row) => {
    const record = JSON.parse(row.record) as BaseRecord
    const copies = Base.filesOf(store.bases.folder, record.id)
    for (const [at, file] of Base.filesOf(`${folder}/bases`, record.id).entries()) {
      const bytes = readIfPresent(file)
      if (bytes && !existsSync(copies[at]!)) writeDurably(copies[at]!, invert(bytes))
    }
    return new Base(store.bases.folder, record)
  })
}

function importCheckpoint(
  store: Store,
  { manifest: hash, undo, ...row }: OldRow,
  offset: number,
  root: string,
  read: (path: string) => string | undefined,
): void {
  const { id, createdAt, origin, agent, session, base } = row
  // Compared in the layout that it was written in, a manifest survives a formatter.
  const found = parse<Manifest>(read(`checkpoints/${id}/manifest.json`))
  const manifest = found && blobId(Buffer.from(JSON.stringify(found))) === hash ? found : undefined
  const old = parse<Partial<Journal>>(read(`checkpoints/${id}/journal.json`)) ?? {}
  const journal: Journal = {
    version: JOURNAL_VERSION,
    checkpointId: id,
    createdAt,
    origin,
    label: null,
    agent,
    session,
    strategy: 'pure-manifest',
    status: base ? 'active' : 'promoted',
    workspaceRoot: old.workspaceRoot ?? root,
    gitHead: manifest?.head.commit ?? old.gitHead ?? null,
    parent: old.parent ?? null,
    ignoredPatterns: old.ignoredPatterns ?? [],
    baseline: old.baseline ?? { files: manifest?.files ?? 0, gitTracked: 0 },
    dirty: old.dirty ?? { created: 0, modified: 0, deleted: 0 },
  }
  store.checkpoints.insert(
    { ...row, seq: row.seq + offset, turn: null, lacksTurnStart: 0 },
    { journal, manifest, undo: parse<Undo>(undo) },
  )
}

function parse<T>(json: string | null | undefined): T | undefined {
  try {
    return (json && JSON.parse(json.replace(/^\ufeff/, ''))) || undefined
  } catch {
    return undefined
  }
}
