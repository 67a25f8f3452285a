// Which attempts change the same paths, and where the second of two to land would conflict.
import { pathText } from '../../system/tree-path.js'
import type { Project } from '../project.js'
import type { AttemptSummary } from './attempt-summary.js'
import { type Footprint, footprintOf } from './forecast.js'
import { conflictsOfPairs, type Pair } from './pair-conflicts.js'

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
  const pairs = landings.flatMap((one, index) =>
    landings
      .slice(index + 1)
      .filter(({ summary }) => summary.branch === one.summary.branch)
      .map((other) => {
        const rival = one.summary.attempt.taskId === other.summary.attempt.taskId
        return { one, other, rival, conflicts: null as string[] | null }
      }),
  )
  const merged = pairs.filter(({ one, other, rival }) => !rival && one.footprint && other.footprint)
  const sides = merged.map(({ one, other }): Pair => [one.footprint!, other.footprint!])
  for (const [index, paths] of (await conflictsOfPairs(project, sides)).entries()) {
    merged[index]!.conflicts = paths.map(pathText)
  }
  for (const { one, other, rival, conflicts } of pairs) {
    const paths = other.summary.paths.filter((path) => one.paths.has(path))
    if (paths.length === 0 && !conflicts?.length) continue
    one.overlaps.push({ ...identityOf(other), paths, rival, conflicts })
    other.overlaps.push({ ...identityOf(one), paths, rival, conflicts })
  }
  return new Map(landings.map(({ summary, overlaps }) => [summary.attempt.id, overlaps]))
}

function identityOf({ summary: { attempt } }: Landing): Pick<Overlap, 'attemptId' | 'name'> {
  return { attemptId: attempt.id, name: attempt.name }
}
