import { pathText } from '../../system/tree-path.js'
import type { Project } from '../project.js'
import { isUnfinished } from '../store/attempts.js'
import { type AttemptSummary, summarizeAttempt } from './attempt-summary.js'
import { type Footprint, footprintOf, forecastMerge, mayConflict } from './forecast.js'

export interface Overlap {
  attemptId: string
  /** The paths that both change. */
  paths: string[]
  /** Both attempts are at the same task, so only one of the two is meant to land. */
  rival: boolean
  /**
   * Where the second to land would conflict. Null for a rival, and while either conflicts with what
   * is accepted already.
   */
  conflicts: string[] | null
}

export interface BoardRow extends AttemptSummary {
  overlaps: Overlap[]
}

export interface Board {
  /** The attempts, oldest first. */
  attempts: BoardRow[]
}

/** An attempt, and what landing it now would change. The footprint is null if it would conflict. */
interface Landing {
  row: BoardRow
  footprint: Footprint | null
}

/** The open and parked attempts, and those that ended with work in their workspace. */
export async function board(project: Project): Promise<Board> {
  const attempts = [
    ...project.attempts.unfinished(),
    ...project.attempts
      .withWorkspace()
      .filter(({ status }) => status === 'completed' || status === 'failed'),
  ].sort((a, b) => a.createdAt - b.createdAt)
  const summaries = await Promise.all(attempts.map((attempt) => summarizeAttempt(project, attempt)))
  const rows = summaries
    .filter((summary) => isUnfinished(summary.attempt) || hasWorkToLand(summary))
    .map((summary): BoardRow => ({ ...summary, overlaps: [] }))

  const landings = await Promise.all(
    rows.filter(hasWorkToLand).map(async (row) => ({
      row,
      footprint: row.mergedTree
        ? await footprintOf(project.repository, row.ontoTree, row.mergedTree)
        : null,
    })),
  )
  for (const [index, one] of landings.entries()) {
    const later = landings.slice(index + 1).filter(({ row }) => row.branch === one.row.branch)
    const overlaps = await Promise.all(later.map((other) => overlapOf(project, one, other)))
    for (const [position, overlap] of overlaps.entries()) {
      if (!overlap) continue
      one.row.overlaps.push(overlap)
      later[position]!.row.overlaps.push({ ...overlap, attemptId: one.row.attempt.id })
    }
  }
  return { attempts: rows }
}

function hasWorkToLand({ stage }: AttemptSummary): boolean {
  return stage === 'working' || stage === 'proposed'
}

async function overlapOf(
  project: Project,
  one: Landing,
  other: Landing,
): Promise<Overlap | undefined> {
  const own = new Set(one.row.paths)
  const paths = other.row.paths.filter((path) => own.has(path))
  const rival = one.row.attempt.taskId === other.row.attempt.taskId
  const conflicts = rival ? null : await conflictsBetween(project, one, other)
  if (paths.length === 0 && !conflicts?.length) return undefined
  return { attemptId: other.row.attempt.id, paths, rival, conflicts }
}

async function conflictsBetween(
  project: Project,
  one: Landing,
  other: Landing,
): Promise<string[] | null> {
  if (!one.footprint || !other.footprint) return null
  if (!mayConflict(one.footprint, other.footprint)) return []
  const sides = { base: one.row.ontoTree, ours: one.row.mergedTree!, theirs: other.row.mergedTree! }
  return (await forecastMerge(project, sides)).conflicts.map(({ path }) => pathText(path))
}
