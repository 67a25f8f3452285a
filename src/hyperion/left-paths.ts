// Paths that a command could not save or restore. It names them, and goes on with all the others.
import { pathText, type TreePath } from '../system/tree-path.js'
import { quoteList } from '../system/wording.js'
import { READ_PROBLEMS, type ReadProblem } from '../worktree/files/unreadable.js'
import type { StatCache } from '../worktree/status/stat-cache.js'

export type LeftReason =
  ReadProblem | 'not_saved' | 'not_writable' | 'in_use' | 'partly_saved' | 'holds_left_path'

export interface LeftPath {
  path: string
  reason: LeftReason
}

export type Left = Map<TreePath, LeftReason>

const REASONS: Record<LeftReason, string> = {
  ...READ_PROBLEMS,
  not_saved: 'could not be read at the checkpoint',
  not_writable: 'may not be changed by this user',
  in_use: 'belongs to a database that is in use',
  partly_saved: 'belongs to a database that cannot be restored whole',
  holds_left_path: 'holds a path that cannot be removed',
}
const LONGEST_NAME_SHOWN = 200

/** The paths that the last refresh could not read. */
export function unreadableIn(statCache: StatCache): Left {
  return new Map([...statCache.unreadable].map((path) => [path, statCache.get(path)!.problem!]))
}

export function listLeft(left: Left): LeftPath[] {
  return [...left.keys()].sort().map((path) => ({ path: pathText(path), reason: left.get(path)! }))
}

/** A sentence for each reason, such as "'a' cannot be read, and " followed by `consequence`. */
export function describeLeft(left: LeftPath[], consequence: string): string[] {
  return [...new Set(left.map(({ reason }) => reason))].map((reason) => {
    const names = left.filter((each) => each.reason === reason).map(({ path }) => shortened(path))
    return `${quoteList(names)} ${REASONS[reason]}, and ${consequence}`
  })
}

function shortened(name: string): string {
  return name.length > LONGEST_NAME_SHOWN ? `${name.slice(0, LONGEST_NAME_SHOWN)}…` : name
}
