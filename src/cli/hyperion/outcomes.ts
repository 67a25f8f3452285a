// The lines and notes that several of Hyperion's commands print.
import { existsSync } from 'node:fs'
import type { Changes } from '../../hyperion/changes.js'
import type { Restored } from '../../hyperion/commands/restore.js'
import { plural, quoteList } from '../../system/wording.js'
import type { Context, Outcome } from '../command.js'
import { coloursFor, safe } from '../text.js'

/** A line for each path, labelled with its kind of change, or with that kind's entry in `words`. */
export function changeLines(
  changes: Changes,
  context: Context,
  words?: Record<keyof Changes, string>,
): string[] {
  const { green, yellow, red } = coloursFor(context)
  const painters = [
    ['created', green],
    ['modified', yellow],
    ['deleted', red],
  ] as const
  return painters.flatMap(([kind, paint]) =>
    changes[kind].map((path) => `${paint((words?.[kind] ?? kind).padEnd(9))} ${safe(path)}`),
  )
}

export function unprotectedNotes(paths: string[], consequence: string): string[] {
  return paths.length > 0
    ? [`warning: ${quoteList(paths.map(safe))} is above hyperion.maxFileSize, and ${consequence}`]
    : []
}

/** The outcome of a rollback. `doneNote` is printed only if something was changed. */
export function restoredOutcome(
  restored: Restored,
  context: Context,
  dryRun: boolean | undefined,
  doneNote: string,
): Outcome {
  const { lines, notes } = restoredText(restored, context, dryRun)
  if (restored.savedAs) notes.push(doneNote)
  else if (lines.length + notes.length + restored.dropped.length === 0 && !restored.left)
    notes.push(`nothing differs from ${restored.checkpointId}`)
  return { data: restored, lines, notes }
}

/** What a rollback or a redo did to one worktree: a line for each path, and notes on the rest. */
export function restoredText(
  restored: Restored,
  context: Context,
  dryRun: boolean | undefined,
): { lines: string[]; notes: string[] } {
  const words = dryRun
    ? { created: 'remove', modified: 'restore', deleted: 'recreate' }
    : { created: 'removed', modified: 'restored', deleted: 'recreated' }
  const lines = changeLines(restored, context, words)
  const { staged, movedAside, unprotected } = restored
  const [put, moved] = dryRun ? ['would put', 'would move'] : ['put', 'moved']
  const notes = [
    ...(staged.length > 0 ? [`${put} back the staging of ${plural(staged.length, 'path')}`] : []),
    ...movedAside.map(({ path, to }) => `${moved} the repository '${safe(path)}' to '${safe(to)}'`),
    ...unprotectedNotes(unprotected, 'has changed; it is left as it is'),
  ]
  if (!existsSync(context.cwd)) notes.push("the current directory is gone; 'cd' out of it")
  return { lines, notes }
}

export function byteSize(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10))
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${['B', 'KiB', 'MiB', 'GiB'][power]}`
}
