// Which attempts change the same paths, and where the second of two to land would conflict.
import { pathText } from '../../system/tree-path.js'
import type { Project } from '../project.js'
import type { AttemptSummary } from './attempt-summary.js'
import { type Footprint, footprintOf, forecastConflicts } from './forecast.js'

export interface Overlap {
  attemptId: string
  name: string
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

/** An attempt, and what landing it now would change. The footprint is null if it would conflict. */
interface Landing {
  summary: AttemptSummary
  paths: Set<string>
  footprint: Footprint | null
  overlaps: Overlap[]
}

/** The overlaps of each of these attempts with the others, by its id. */
export async function overlapsAmong(
  project: Project,
  summaries: readonly AttemptSummary[],
): Promise<Map<string, Overlap[]>> {
  const landings = await Promise.all(
    summaries.map(async (summary): Promise<Landing> => {
      const { ontoTree, mergedTree, paths } = summary
      const footprint = mergedTree ? await footprintOf(project, ontoTree, mergedTree) : null
      return { summary, paths: new Set(paths), footprint, overlaps: [] }
    }),
  )
  for (const [index, one] of landings.entries()) {
    const later = landings
      .slice(index + 1)
      .filter(({ summary }) => summary.branch === one.summary.branch)
    const found = await Promise.all(later.map((other) => overlapOf(project, one, other)))
    for (const [position, other] of later.entries()) {
      const overlap = found[position]!
      if (overlap.paths.length === 0 && !overlap.conflicts?.length) continue
      one.overlaps.push({ ...identityOf(other), ...overlap })
      other.overlaps.push({ ...identityOf(one), ...overlap })
    }
  }
  return new Map(landings.map(({ summary, overlaps }) => [summary.attempt.id, overlaps]))
}

function identityOf({ summary: { attempt } }: Landing): Pick<Overlap, 'attemptId' | 'name'> {
  return { attemptId: attempt.id, name: attempt.name }
}

async function overlapOf(
  project: Project,
  one: Landing,
  other: Landing,
): Promise<Omit<Overlap, 'attemptId' | 'name'>> {
  const paths = other.summary.paths.filter((path) => one.paths.has(path))
  const rival = one.summary.attempt.taskId === other.summary.attempt.taskId
  if (rival || !one.footprint || !other.footprint) return { paths, rival, conflicts: null }
  const conflicts = await forecastConflicts(project, one.footprint, other.footprint)
  return { paths, rival, conflicts: conflicts.map(pathText) }
}
