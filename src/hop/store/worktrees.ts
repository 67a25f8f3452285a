// The rows of `trees`: the pool of Hop's own worktrees.
import type { TreePath } from '../../system/tree-path.js'
import type { HopStore } from './open.js'

export type WorktreeKind = 'workspace' | 'check' | 'integration'

export interface PooledWorktree {
  name: string
  kind: WorktreeKind
  /** The folder that holds `workspaces/` and the like. Null for the root's `.hop/`. */
  home: string | null
  /** The Git tree that Hop last wrote or found there. Null until it is checked out. */
  tree: string | null
  attemptId: string | null
  /** A JSON array of the ignored paths that Hop copied in. */
  copiedFiles: string
  /** A digest of the `hop.setup` that last succeeded there. */
  setup: string | null
}

function selectWorktrees(
  { database }: HopStore,
  clauses: string,
  ...parameters: (string | null)[]
): PooledWorktree[] {
  const columns = 'name, kind, home, tree, attempt_id AS attemptId, brought AS copiedFiles, setup'
  return database.all<PooledWorktree>(`SELECT ${columns} FROM trees ${clauses}`, ...parameters)
}

export function insertWorktree({ database }: HopStore, { name, kind, home }: PooledWorktree): void {
  const sql = 'INSERT INTO trees (name, kind, home, used_at) VALUES (?, ?, ?, ?)'
  database.transaction(() => {
    database.run(sql, name, kind, home, Date.now())
    if (home) database.run('INSERT OR IGNORE INTO homes VALUES (?)', home)
  })
}

/** Changes the row here and in hop.db. It is as durable as the transaction that it is part of. */
export function updateWorktree(
  { database }: HopStore,
  row: PooledWorktree,
  to: Partial<PooledWorktree>,
): void {
  const { name, tree, attemptId, copiedFiles, setup } = Object.assign(row, to)
  const sql = `UPDATE trees SET tree = ?, attempt_id = ?, brought = ?, setup = ?, used_at = ?
    WHERE name = ?`
  database.run(sql, tree, attemptId, copiedFiles, setup, Date.now(), name)
}

/** As `updateWorktree`, without a sync: if a power cut undoes it, the next status puts it right. */
export function updateWorktreeUnsynced(
  store: HopStore,
  row: PooledWorktree,
  to: Partial<PooledWorktree>,
): void {
  store.database.unsyncedTransaction(() => updateWorktree(store, row, to))
}

export function copiedPaths(row: PooledWorktree): TreePath[] {
  return JSON.parse(row.copiedFiles) as TreePath[]
}

export function workspaceRow(store: HopStore, attemptId: string): PooledWorktree | undefined {
  return selectWorktrees(store, 'WHERE attempt_id = ?', attemptId)[0]
}

export function findWorktree(store: HopStore, name: string): PooledWorktree | undefined {
  return selectWorktrees(store, 'WHERE name = ?', name)[0]
}

/** The most recently used first. */
export function allWorktrees(store: HopStore): PooledWorktree[] {
  return selectWorktrees(store, 'ORDER BY used_at DESC')
}

export function deleteWorktreeRow({ database }: HopStore, { name }: PooledWorktree): void {
  database.run('DELETE FROM trees WHERE name = ?', name)
}

/** Records that a worktree has moved. What `hop.setup` installed may name the old path. */
export function setHome({ database }: HopStore, row: PooledWorktree, home: string | null): void {
  database.transaction(() => {
    database.run('UPDATE trees SET home = ?, setup = NULL WHERE name = ?', home, row.name)
    if (home) database.run('INSERT OR IGNORE INTO homes VALUES (?)', home)
  })
  Object.assign(row, { home, setup: null })
}

/** Every folder outside the checkout that has held worktrees. */
export function formerHomes({ database }: HopStore): string[] {
  return database.all<{ path: string }>('SELECT path FROM homes').map(({ path }) => path)
}
