import { pathText } from '../../system/tree-path.js'
import { isUnfinished, selectAttempts, UNFINISHED } from '../attempts/attempt.js'
import type { Project } from '../project.js'
import { forecastMerge } from './forecast.js'
import { type Standing, standingOf } from './standing.js'

export interface Overlap {
  attemptId: string
  /** The paths that both change. */
  paths: string[]
  /** It is a try at the same task, so only one of the two is meant to land. */
  rival: boolean
  /**
   * Where the second to land would conflict. Null for a rival, and while either conflicts with what
   * is accepted already.
   */
  conflicts: string[] | null
}

export interface BoardRow extends Standing {
  overlaps: Overlap[]
}

export interface Board {
  /** Oldest first. */
  attempts: BoardRow[]
}

/** The open and parked attempts, and those that ended with work in their workspace. */
export async function board(project: Project): Promise<Board> {
  const attempts = [
    ...selectAttempts(project, `WHERE ${UNFINISHED}`),
    ...selectAttempts(project, 'WHERE id IN (SELECT attempt_id FROM trees)').filter(
      ({ status }) => status === 'completed' || status === 'failed',
    ),
  ].sort((a, b) => a.createdAt - b.createdAt)
  const standings = await Promise.all(attempts.map((attempt) => standingOf(project, attempt)))
  const rows = standings
    .filter((standing) => isUnfinished(standing.attempt) || hasWorkToLand(standing))
    .map((standing): BoardRow => ({ ...standing, overlaps: [] }))

  const contenders = rows.filter(hasWorkToLand)
  for (const [index, one] of contenders.entries()) {
    const later = contenders.slice(index + 1).filter(({ branch }) => branch === one.branch)
    const overlaps = await Promise.all(later.map((other) => overlapOf(project, one, other)))
    for (const [position, overlap] of overlaps.entries()) {
      if (!overlap) continue
      one.overlaps.push(overlap)
      later[position]!.overlaps.push({ ...overlap, attemptId: one.attempt.id })
    }
  }
  return { attempts: rows }
}

function hasWorkToLand({ stage }: Standing): boolean {
  return stage === 'working' || stage === 'proposed'
}

async function overlapOf(
  project: Project,
  one: Standing,
  other: Standing,
): Promise<Overlap | undefined> {
  const own = new Set(one.paths)
  const paths = other.paths.filter((path) => own.has(path))
  const rival = one.attempt.taskId === other.attempt.taskId
  const [ours, theirs] = [one.mergedTree, other.mergedTree]
  const merged =
    !rival && ours && theirs && mayConflict(one.paths, other.paths)
      ? await forecastMerge(project, { base: one.ontoTree, ours, theirs })
      : undefined
  const conflicts = merged?.conflicts.map(({ path }) => pathText(path)) ?? null
  if (paths.length === 0 && !conflicts?.length) return undefined
  return { attemptId: other.attempt.id, paths, rival, conflicts }
}

/** Work under different top-level names cannot clash, be it by a rename or a change of type. */
function mayConflict(ours: string[], theirs: string[]): boolean {
  const top = (path: string): string => path.split('/', 1)[0]!
  const own = new Set(ours.map(top))
  return theirs.some((path) => own.has(top(path)))
}
