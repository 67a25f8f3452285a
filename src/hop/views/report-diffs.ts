// The diffs that the page shows. Each Git process makes hundreds, and their size is bounded.
import { type FileChange, fileChanges, filePatches, type TreePair } from '../../git/diff/patches.js'
import type { Repository } from '../../git/repository/repository.js'
import { redactHunks } from '../../system/secrets.js'
import { type Total, totalOf } from './diff-total.js'

export interface ShownFile extends FileChange {
  /** The hunks. Null if there was no room. */
  patch: string | null
  /** The patch is only the start. */
  cut: boolean
  /** What the hunks do not show, such as that the file became a symlink. */
  remark: string | null
}

/** What a list needs to know of a diff. */
export interface DiffOutline {
  trees: TreePair
  total: Total
  /** Every path, with the old paths of renamed files. */
  paths: string[]
}

export interface ShownDiff {
  files: ShownFile[]
  /** Counted over all files, shown or not. */
  total: Total
}

export const MAX_FILES = 200

const LARGEST_FILE = 2 ** 19
const MAX_LINES = 30_000
const PAIRS_AT_ONCE = 200
const MAX_CHARACTERS = { file: 40_000, diff: 300_000, report: 16_000_000 }
const GIT_OPTIONS = { largest: LARGEST_FILE }
const FILE_TYPES: Record<string, string> = {
  100644: 'a regular file',
  100755: 'an executable file',
  120000: 'a symlink',
  160000: 'a submodule',
}

export async function diffOutlines(
  repository: Repository,
  pairs: readonly TreePair[],
): Promise<DiffOutline[]> {
  const lists = await fileChanges(repository, pairs, GIT_OPTIONS)
  return pairs.map((pair, index) => outlineOf(pair, lists[index]!))
}

/** The diff of each pair of trees. If there is no room for all, the earlier pairs get patches. */
export async function shownDiffs(
  repository: Repository,
  pairs: readonly TreePair[],
): Promise<(ShownDiff & DiffOutline)[]> {
  const lists = await fileChanges(repository, pairs, GIT_OPTIONS)
  const totals = lists.map(totalOf)
  const affordable = pairs.filter((_, at) => totals[at]!.added + totals[at]!.removed <= MAX_LINES)

  const diffs: (ShownDiff & DiffOutline)[] = []
  let patches = new Map<TreePair, string[]>()
  let room = MAX_CHARACTERS.report
  for (const [index, pair] of pairs.entries()) {
    if (room > 0 && pair === affordable[0]) {
      const batch = affordable.splice(0, PAIRS_AT_ONCE)
      const made = await filePatches(repository, batch, GIT_OPTIONS)
      patches = new Map(batch.map((each, at) => [each, made[at]!]))
    }
    const files: ShownFile[] = []
    const floor = Math.max(0, room - MAX_CHARACTERS.diff)
    for (const [position, file] of lists[index]!.slice(0, MAX_FILES).entries()) {
      const whole = patches.get(pair)?.[position]
      const shown = await shownHunks(whole !== undefined && room > floor ? hunksOf(whole) : null)
      room -= shown.patch?.length ?? 0
      files.push({ ...file, ...shown, remark: whole === undefined ? null : typeRemark(whole) })
    }
    diffs.push({ ...outlineOf(pair, lists[index]!), files })
  }
  return diffs
}

export async function shownDiff(repository: Repository, pair: TreePair): Promise<ShownDiff> {
  const { files, total } = (await shownDiffs(repository, [pair]))[0]!
  return { files, total }
}

/** A page is seen by more people than a repository is, so its patches are redacted too. */
export async function shownHunks(hunks: string | null): Promise<Pick<ShownFile, 'patch' | 'cut'>> {
  if (hunks === null) return { patch: null, cut: false }
  const end = Math.min(hunks.length, MAX_CHARACTERS.file)
  return { patch: await redactHunks(hunks, end), cut: end < hunks.length }
}

function outlineOf(trees: TreePair, files: readonly FileChange[]): DiffOutline {
  const paths = files.flatMap(({ path, from }) => (from === undefined ? path : [from, path]))
  return { trees, total: totalOf(files), paths }
}

/** Drops Git's headings. A file that changes type has two: for its removal, and its creation. */
function hunksOf(patch: string): string {
  const sections = patch.split(/(?<=\n)(?=diff --git )/).map((section) => {
    const start = section.indexOf('\n@@ ') + 1
    const hunks = start ? section.slice(start) : ''
    // A symlink's target never ends in a newline, so Git's remark on that says nothing.
    return section.slice(0, start).includes(' 120000\n') ? hunks.replace(/\n\\ .*/g, '') : hunks
  })
  return sections.join('')
}

function typeRemark(patch: string): string | null {
  const headings = patch.matchAll(/\n(?:(?:old|new|new file|deleted file) mode|index \S+) (\d+)/g)
  const [before, after] = Array.from(headings, ([, mode]) => FILE_TYPES[mode!])
  if (after) return `Was ${before}, and is now ${after}`
  return before && before !== FILE_TYPES[100644] ? `This is ${before}` : null
}
