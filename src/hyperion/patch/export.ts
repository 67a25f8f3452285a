// A patch that `git apply` accepts on the checkpoint's state. It runs no git, and is never partial.
import { CommandError, quoteList } from '../../system/errors.js'
import { pathText } from '../../system/tree-path.js'
import { type Entry, isFile } from '../../worktree/entry.js'
import { reportInterrupted } from '../interrupted.js'
import { openCheckpoint, type Selector } from '../select.js'
import type { Hyperion } from '../session.js'
import { compareWithTree, isUnprotected, recordDirty, summarize } from '../status.js'
import { damaged } from '../store/damage.js'
import { isText, patchLines } from './format.js'
import { ignoredPaths, savedSides, sideOnDisk } from './sides.js'

export interface PatchOptions extends Selector {
  /** Allows binary files, symlinks and text that is not UTF-8. */
  binary?: boolean
}

/** Of the changed files, before and after, in all. A patch is one string in memory. */
const MOST_BYTES = 200 * 2 ** 20

export async function exportPatch(hyperion: Hyperion, options: PatchOptions = {}): Promise<string> {
  const { snapshot } = openCheckpoint(hyperion, options)
  const { changes: all } = await compareWithTree(hyperion, snapshot)
  if (!reportInterrupted(hyperion)) recordDirty(hyperion, snapshot.id, summarize(all))
  const isIgnored = ignoredPaths(hyperion, snapshot)
  const asFile = (entry: Entry | undefined): Entry | undefined =>
    isFile(entry) ? entry : undefined
  const shown = all.filter(
    (change) =>
      (isFile(change.before) || isFile(change.after) || isUnprotected(change)) &&
      !isIgnored(change.path),
  )
  const changes = shown.map(({ path, before, after }) => ({
    path,
    before: asFile(before),
    after: asFile(after),
  }))

  const size = changes.reduce(
    (sum, { before, after }) => sum + (before?.size ?? 0) + (after?.size ?? 0),
    0,
  )
  const tooLarge = shown.filter(
    (change) =>
      isUnprotected(change) ||
      (size > MOST_BYTES &&
        Math.max(change.before?.size ?? 0, change.after?.size ?? 0) * 2 * shown.length >= size),
  )
  if (tooLarge.length > 0)
    throw refusal(
      'patch_too_large',
      'is too large for a patch',
      tooLarge.map(({ path }) => pathText(path)),
      'move it away, or ignore it',
    )

  const saved = savedSides(hyperion)
  const [sections, missing, notText]: [string[], string[], string[]] = [[], [], []]
  for (const { path, before, after } of changes) {
    const [old, now] = [before && (await saved(before)), after && sideOnDisk(hyperion, path, after)]
    const isPlain = [old, now].every(
      (side) => side?.kind !== 'symlink' && (isText(side) || old?.oid === now?.oid),
    )
    if (before && !old) missing.push(pathText(path))
    else if (!isPlain && !options.binary) notText.push(pathText(path))
    else {
      const changesKind = old && now && old.kind !== now.kind
      const lines = changesKind
        ? [...patchLines(path, old, undefined), ...patchLines(path, undefined, now)]
        : patchLines(path, old, now)
      sections.push(lines.map((line) => `${line}\n`).join(''))
    }
  }
  if (missing.length > 0) {
    throw damaged('backup_missing', `the backup of ${quoteList(missing)} is missing or damaged`, {
      paths: missing,
    })
  }
  if (notText.length > 0)
    throw refusal(
      'not_text',
      'is binary, a symlink, or not UTF-8',
      notText,
      "pass '--binary' to include it",
    )
  return sections.join('')
}

function refusal(code: string, problem: string, paths: string[], next: string): CommandError {
  return new CommandError(code, `cannot make a patch: ${quoteList(paths)} ${problem}`, {
    next,
    data: { paths },
  })
}
