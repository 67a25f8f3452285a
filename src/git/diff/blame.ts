import type { Repository } from '../repository/repository.js'
import { gitText } from '../repository/run.js'

export type LineRange = [first: number, last: number]

/** The lines that one commit last changed. */
export interface Blamed {
  /** Null for lines that no commit has. */
  commit: string | null
  author: string
  time: number
  subject: string
  lines: LineRange[]
}

/** Blames the file in the working tree, or else in the commit `at`. Newest first. */
export async function blame(
  repository: Repository,
  path: string,
  { range, at }: { range?: LineRange; at?: string },
): Promise<Blamed[]> {
  const where = [...(range ? ['-L', range.join()] : []), ...(at ? [at] : [])]
  const args = ['blame', '--incremental', '--no-textconv', '--encoding=UTF-8', ...where, '--', path]
  const commits = new Map<string, Blamed>()
  let current: Blamed | undefined
  for (const line of (await gitText(repository, args, { starts: 'filters' })).split('\n')) {
    const [, oid, first, count] = /^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$/.exec(line) ?? []
    const value = line.slice(line.indexOf(' ') + 1)
    if (oid) {
      const commit = /^0+$/.test(oid) ? null : oid
      current = commits.get(oid) ?? { commit, author: '', time: 0, subject: '', lines: [] }
      commits.set(oid, current)
      current.lines.push([Number(first), Number(first) + Number(count) - 1])
    } else if (line.startsWith('author ')) current!.author = value
    else if (line.startsWith('author-time ')) current!.time = Number(value) * 1000
    else if (line.startsWith('summary ')) current!.subject = value
  }
  return [...commits.values()].map((each) => ({ ...each, lines: joinAdjacent(each.lines) }))
}

/** Git reports neighbouring lines apart if they were apart in the commit. */
function joinAdjacent(ranges: LineRange[]): LineRange[] {
  const runs: LineRange[] = []
  for (const [first, last] of ranges.toSorted(([a], [b]) => a - b)) {
    const run = runs.at(-1)
    if (run?.[1] === first - 1) run[1] = last
    else runs.push([first, last])
  }
  return runs
}
