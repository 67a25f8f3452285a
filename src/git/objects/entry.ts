// What Git's trees and indexes hold.
import type { TreePath } from '../../system/tree-path.js'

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

export function isGitlink(entry: GitEntry | undefined): boolean {
  return entry?.mode === GitMode.gitlink
}

export function sameGitEntry(a: GitEntry | undefined, b: GitEntry | undefined): boolean {
  return a?.oid === b?.oid && a?.mode === b?.mode
}
