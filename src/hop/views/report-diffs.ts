// The diffs that a report carries. Each Git process makes hundreds, and their size is bounded.
import { type FileChange, fileChanges, filePatches, type TreePair } from '../../git/diff/patches.js'
import type { Repository } from '../../git/repository/repository.js'
import { redact } from '../../system/secrets.js'
import { type Total, totalOf } from './diff-total.js'

export interface ShownFile extends FileChange {
  /** From the first `@@` line on, or else Git's remarks. Null if there was no room. */
  patch: string | null
  /** The patch is only the start. */
  cut: boolean
}

export interface ShownDiff {
  files: ShownFile[]
  /** Counted over all files, shown or not. */
  total: Total
}

const LARGEST_FILE = 2 ** 19
const MAX_FILES = 200
const MAX_LINES = 30_000
const PAIRS_AT_ONCE = 200
const MAX_CHARACTERS = { file: 40_000, diff: 300_000, report: 16_000_000 }

/** The diff of each pair of trees. If there is no room for all, the earlier pairs get patches. */
export async function shownDiffs(
  repository: Repository,
  pairs: readonly TreePair[],
): Promise<ShownDiff[]> {
  const options = { largest: LARGEST_FILE }
  const lists = await fileChanges(repository, pairs, options)
  const totals = lists.map(totalOf)
  const affordable = pairs.filter((_, at) => totals[at]!.added + totals[at]!.removed <= MAX_LINES)

  const diffs: ShownDiff[] = []
  let patches = new Map<TreePair, string[]>()
  let room = MAX_CHARACTERS.report
  for (const [index, pair] of pairs.entries()) {
    if (room > 0 && pair === affordable[0]) {
      const batch = affordable.splice(0, PAIRS_AT_ONCE)
      const made = await filePatches(repository, batch, options)
      patches = new Map(batch.map((each, at) => [each, made[at]!]))
    }
    const files: ShownFile[] = []
    const floor = Math.max(0, room - MAX_CHARACTERS.diff)
    for (const [position, file] of lists[index]!.slice(0, MAX_FILES).entries()) {
      const whole = room > floor ? patches.get(pair)?.[position] : undefined
      const shown = whole === undefined ? { patch: null, cut: false } : await shownPatch(whole)
      room -= shown.patch?.length ?? 0
      files.push({ ...file, ...shown })
    }
    diffs.push({ files, total: totals[index]! })
  }
  return diffs
}

/** A report is passed around more freely than a repository, so its patches are redacted too. */
async function shownPatch(whole: string): Promise<{ patch: string; cut: boolean }> {
  const hunks = whole.indexOf('\n@@ ')
  const remarks = whole.match(/^(old|new) mode .*\n/gm) ?? []
  const patch = remarks.join('') + (hunks < 0 ? '' : whole.slice(hunks + 1))
  const end = Math.min(patch.length, MAX_CHARACTERS.file)
  return { patch: await redact(patch, 0, end), cut: end < patch.length }
}
