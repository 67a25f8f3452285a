// Hop's own worktrees. Each keeps one path for life, since watchers and ledgers are tied to it.
//
// A tree is held by an attempt (`attemptId`), or by the process that has its lock, or is free.
import { existsSync, mkdirSync, realpathSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { repositoryAt } from '../../../git/repository/discovery.js'
import { digest } from '../../../system/digest.js'
import { UsageError } from '../../../system/errors.js'
import { type Lock, tryLock } from '../../../system/lock.js'
import type { TreePath } from '../../../system/tree-path.js'
import type { Worktree } from '../../checkout/files/worktree.js'
import { lockFileOf } from '../../locks.js'
import type { Project } from '../../project.js'

export const FOLDERS = {
  workspace: 'workspaces',
  check: 'checks',
  integration: 'integration',
} as const

export type TreeKind = keyof typeof FOLDERS

/** A row of the `trees` table. */
export interface PooledTree {
  name: string
  kind: TreeKind
  home: string | null
  tree: string | null
  attemptId: string | null
  brought: string
  setup: string | null
}

/** A pooled tree that has been found in working order. */
export interface OpenTree extends Worktree {
  row: PooledTree
}

export function selectTrees(
  { database }: Project,
  clauses: string,
  ...parameters: (string | null)[]
): PooledTree[] {
  const columns = 'name, kind, home, tree, attempt_id AS attemptId, brought, setup'
  return database.all<PooledTree>(`SELECT ${columns} FROM trees ${clauses}`, ...parameters)
}

export function insertTree({ database }: Project, { name, kind, home }: PooledTree): void {
  const sql = 'INSERT INTO trees (name, kind, home, used_at) VALUES (?, ?, ?, ?)'
  database.run(sql, name, kind, home, Date.now())
}

/** Changes the row here and in hop.db. It is as durable as the transaction that it is part of. */
export function updateTree({ database }: Project, row: PooledTree, to: Partial<PooledTree>): void {
  const { name, tree, attemptId, brought, setup } = Object.assign(row, to)
  const sql = `UPDATE trees SET tree = ?, attempt_id = ?, brought = ?, setup = ?, used_at = ?
    WHERE name = ?`
  database.run(sql, tree, attemptId, brought, setup, Date.now(), name)
}

/** As `updateTree`, for what a survey would put right if a power cut undid it. */
export function noteTree(project: Project, row: PooledTree, to: Partial<PooledTree>): void {
  project.database.unsyncedTransaction(() => updateTree(project, row, to))
}

export function broughtPaths(row: PooledTree): TreePath[] {
  return JSON.parse(row.brought) as TreePath[]
}

/** Where new trees go: a folder under `hop.workspaceRoot`, made if need be, or null for `.hop`. */
export function currentHome({ config, repository: { root } }: Project): string | null {
  const setting = config.path('hop.workspaceRoot')
  if (!setting) return null
  const home = resolve(root, setting, `${basename(root)}-${digest(root).slice(0, 8)}`)
  if (home.startsWith(`${root}/`)) {
    throw new UsageError(
      'bad_setting',
      "the setting 'hop.workspaceRoot' is inside the repository",
      {
        next: "name a folder outside it with 'git config hop.workspaceRoot PATH'",
      },
    )
  }
  mkdirSync(home, { recursive: true, mode: 0o700 })
  return realpathSync(home)
}

export function pathOf(project: Project, row: Pick<PooledTree, 'home' | 'kind' | 'name'>): string {
  return join(row.home ?? project.folder, FOLDERS[row.kind], row.name)
}

export function privateFolderOf(project: Project, { home, name }: PooledTree): string {
  return join(home ?? project.folder, 'private', name)
}

/** Locks a tree that nobody holds, and reads its row again. */
export function tryHold(project: Project, row: PooledTree): Lock | undefined {
  const lock = tryLock(lockFileOf(project, row.name))
  const [now] = lock ? selectTrees(project, 'WHERE name = ? AND attempt_id IS NULL', row.name) : []
  if (now) Object.assign(row, now)
  else lock?.release()
  return now && lock
}

/** A copy of a repository names the original's trees under `hop.workspaceRoot` as its own. */
export function belongsToAnother(project: Project, row: PooledTree): boolean {
  const location = row.home ? repositoryAt(pathOf(project, row)) : undefined
  if (!location?.gitDir.endsWith(`/worktrees/${row.name}`)) return false
  return location.commonDir !== project.repository.commonDir
}

/** Undefined if the tree is missing, or is no longer this repository's worktree. */
export function openTree(project: Project, row: PooledTree): OpenTree | undefined {
  const { repository, statusReader } = project
  const location = repositoryAt(pathOf(project, row))
  if (location?.gitDir !== join(repository.commonDir, 'worktrees', row.name)) return undefined
  const folder = privateFolderOf(project, row)
  if (!existsSync(folder)) mkdirSync(folder, { recursive: true })
  const sharesConfig = ![location, repository].some(({ gitDir }) =>
    existsSync(join(gitDir, 'config.worktree')),
  )
  const config = sharesConfig ? project.config : undefined
  return { row, repository: { ...repository, ...location }, statusReader, folder, config }
}
