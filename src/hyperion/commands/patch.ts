// A patch that `git apply` accepts on the checkpoint's state. It runs no git, and is never partial.
import { CommandError } from '../../system/errors.js'
import { pathText, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { asFile, type Change, isFile, isUnreadable } from '../../worktree/files/entry.js'
import { compareWithWorktree, isUnprotected, recordDirty, summarize } from '../changes.js'
import type { Hyperion } from '../context.js'
import { reportInterrupted } from '../restore/interrupted.js'
import { openCheckpoint, type Selector } from '../select.js'
import { damaged } from '../store/damage.js'
import { isText, patchLines, type Side } from '../patch/format.js'
import { ignoredPaths, savedSides, sideOnDisk } from '../patch/sides.js'

export interface PatchOptions extends Selector {
  /** Allows binary files, symlinks and text that is not UTF-8. */
  binary?: boolean
}

/** The limit on the old and new sizes of all changed files together: a patch is one string. */
const MAX_PATCH_BYTES = 200 * 2 ** 20

export async function exportPatch(hyperion: Hyperion, options: PatchOptions = {}): Promise<string> {
  hyperion = { ...hyperion, mustNotRunGit: true }
  const { snapshot } = openCheckpoint(hyperion, options)
  const { changes: all } = await compareWithWorktree(hyperion, snapshot)
  // The journal's counts follow each status or patch, unless a restore is only half done.
  const isInterrupted = reportInterrupted(hyperion)
  if (!isInterrupted) recordDirty(hyperion, snapshot.id, summarize(all))
  const isIgnored = ignoredPaths(hyperion, snapshot)
  const changes = all.filter((change) => concernsFile(change) && !isIgnored(change.path))
  const unreadable = changes.filter(isUnreadable).map(({ path }) => pathText(path))
  if (unreadable.length > 0)
    throw refusal('no_access', 'is or was unreadable', unreadable, 'make it readable, or ignore it')
  refuseIfTooLarge(changes)

  const saved = savedSides(hyperion)
  const sections: string[] = []
  const missing: string[] = []
  const notText: string[] = []
  for (const { path, ...change } of changes) {
    const [before, after] = [asFile(change.before), asFile(change.after)]
    const old = before && (await saved(before))
    const now = after && sideOnDisk(hyperion, path, after)
    if (before && !old) missing.push(pathText(path))
    else if (!options.binary && !fitsTextPatch(old, now)) notText.push(pathText(path))
    else sections.push(sectionOf(path, old, now))
  }
  if (missing.length > 0) {
    const message = `the backup of ${quoteList(missing)} is missing, damaged or dropped`
    throw damaged('backup_missing', message, { paths: missing })
  }
  if (notText.length === 0) return sections.join('')
  const next = "pass '--binary' to include it"
  throw refusal('not_text', 'is binary, a symlink, or not UTF-8', notText, next)
}

function concernsFile(change: Change): boolean {
  return isFile(change.before) || isFile(change.after) || isUnprotected(change)
}

/** Whether a change needs no `--binary`: it has no symlink, and is of text or of the mode alone. */
function fitsTextPatch(old: Side | undefined, now: Side | undefined): boolean {
  if (old?.kind === 'symlink' || now?.kind === 'symlink') return false
  return old?.oid === now?.oid || (isText(old) && isText(now))
}

function sectionOf(path: TreePath, old: Side | undefined, now: Side | undefined): string {
  const changesKind = old && now && old.kind !== now.kind
  const lines = changesKind
    ? [...patchLines(path, old, undefined), ...patchLines(path, undefined, now)]
    : patchLines(path, old, now)
  return lines.map((line) => `${line}\n`).join('')
}

/**
 * Throws if a file is too large to have a backup, or if the patch as a whole is too large. In the
 * second case, the error names the files of at least average size.
 */
function refuseIfTooLarge(changes: Change[]): void {
  const sizeOf = ({ before, after }: Change): number => (before?.size ?? 0) + (after?.size ?? 0)
  const total = changes.reduce((sum, change) => sum + sizeOf(change), 0)
  const limit = total > MAX_PATCH_BYTES ? total / changes.length : Infinity
  const paths = changes
    .filter((change) => isUnprotected(change) || sizeOf(change) >= limit)
    .map(({ path }) => pathText(path))
  const next = 'move it away, or ignore it'
  if (paths.length > 0) throw refusal('patch_too_large', 'is too large for a patch', paths, next)
}

function refusal(code: string, problem: string, paths: string[], next: string): CommandError {
  return new CommandError(code, `cannot make a patch: ${quoteList(paths)} ${problem}`, {
    next,
    data: { paths },
  })
}
