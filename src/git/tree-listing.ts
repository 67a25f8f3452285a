import type { TreePath } from '../system/tree-path.js'
import type { Repository } from './repository.js'
import { gitRecords } from './run.js'

export const GitMode = {
  tree: 0o040000,
  file: 0o100644,
  executable: 0o100755,
  symlink: 0o120000,
  gitlink: 0o160000,
} as const

/** What a Git tree holds at one path. */
export interface GitEntry {
  mode: number
  oid: string
}

export interface GitChange {
  path: TreePath
  before: GitEntry | undefined
  after: GitEntry | undefined
}

export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904'

/** Every file, link and gitlink of a tree or commit. */
export async function listTree(
  repository: Repository,
  tree: string,
): Promise<Map<TreePath, GitEntry>> {
  const entries = new Map<TreePath, GitEntry>()
  for (const record of await gitRecords(repository, ['ls-tree', '-r', '-z', '--full-tree', tree])) {
    const tab = record.indexOf('\t')
    const entry = { mode: parseInt(record, 8), oid: record.slice(tab - 40, tab) }
    entries.set(record.slice(tab + 1) as TreePath, entry)
  }
  return entries
}

/** The paths at which two trees or commits differ, by Git's plumbing. A rename is two changes. */
export async function diffTrees(
  repository: Repository,
  from: string,
  to: string,
): Promise<GitChange[]> {
  if (from === to) return []
  return rawDiff(repository, ['diff-tree', '-r'], [from, to])
}

/** The paths at which the index differs from a tree. */
export function diffIndex(repository: Repository, tree: string): Promise<GitChange[]> {
  return rawDiff(repository, ['diff-index', '--cached', '--diff-filter=u'], [tree])
}

async function rawDiff(
  repository: Repository,
  command: string[],
  trees: string[],
): Promise<GitChange[]> {
  const args = [...command, '-z', '--no-renames', '--ignore-submodules=none', ...trees]
  const records = await gitRecords(repository, args)
  const changes: GitChange[] = []
  for (let index = 0; index < records.length; index += 2) {
    const [oldMode, newMode, oldOid, newOid] = records[index]!.slice(1).split(' ')
    changes.push({
      path: records[index + 1]!,
      before: entryOf(oldMode!, oldOid!),
      after: entryOf(newMode!, newOid!),
    })
  }
  return changes
}

function entryOf(mode: string, oid: string): GitEntry | undefined {
  return Number(mode) ? { mode: parseInt(mode, 8), oid } : undefined
}
