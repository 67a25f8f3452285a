// The pool of Hop's own worktrees, which is the table `trees`.
import type { Database } from '../../system/sqlite.js'
import type { TreePath } from '../../system/tree-path.js'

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

export function copiedPaths(row: PooledWorktree): TreePath[] {
  return JSON.parse(row.copiedFiles) as TreePath[]
}

export class Worktrees {
  constructor(private readonly database: Database) {}

  private select(clauses: string, ...parameters: (string | null)[]): PooledWorktree[] {
    const columns = 'name, kind, home, tree, attempt_id AS attemptId, brought AS copiedFiles, setup'
    return this.database.all<PooledWorktree>(
      `SELECT ${columns} FROM trees ${clauses}`,
      ...parameters,
    )
  }

  insert({ name, kind, home }: PooledWorktree): void {
    const sql = 'INSERT INTO trees (name, kind, home, used_at) VALUES (?, ?, ?, ?)'
    this.database.transaction(() => {
      this.database.run(sql, name, kind, home, Date.now())
      this.rememberHome(home)
    })
  }

  /** Changes the row here and in hop.db. It is as durable as the transaction that it is part of. */
  update(row: PooledWorktree, to: Partial<PooledWorktree>): void {
    const { name, tree, attemptId, copiedFiles, setup } = Object.assign(row, to)
    const sql = `UPDATE trees SET tree = ?, attempt_id = ?, brought = ?, setup = ?, used_at = ?
    WHERE name = ?`
    this.database.run(sql, tree, attemptId, copiedFiles, setup, Date.now(), name)
  }

  /** As `update`, without a sync: if a power cut undoes it, the next status puts it right. */
  updateUnsynced(row: PooledWorktree, to: Partial<PooledWorktree>): void {
    this.database.unsyncedTransaction(() => this.update(row, to))
  }

  ofAttempt(attemptId: string): PooledWorktree | undefined {
    return this.select('WHERE attempt_id = ?', attemptId)[0]
  }

  find(name: string): PooledWorktree | undefined {
    return this.select('WHERE name = ?', name)[0]
  }

  /** Every worktree, the most recently used first. */
  all(): PooledWorktree[] {
    return this.select('ORDER BY used_at DESC')
  }

  delete({ name }: PooledWorktree): void {
    this.database.run('DELETE FROM trees WHERE name = ?', name)
  }

  /** Records that a worktree has moved. What `hop.setup` installed may name the old path. */
  setHome(row: PooledWorktree, home: string | null): void {
    this.database.transaction(() => {
      this.database.run('UPDATE trees SET home = ?, setup = NULL WHERE name = ?', home, row.name)
      this.rememberHome(home)
    })
    Object.assign(row, { home, setup: null })
  }

  /** Every folder outside the checkout that has held worktrees. */
  formerHomes(): string[] {
    return this.database.all<{ path: string }>('SELECT path FROM homes').map(({ path }) => path)
  }

  private rememberHome(home: string | null): void {
    if (home) this.database.run('INSERT OR IGNORE INTO homes VALUES (?)', home)
  }
}
