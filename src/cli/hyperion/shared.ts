import { existsSync } from 'node:fs'
import type { Restored } from '../../hyperion/restore.js'
import { type Hyperion, withCheckpoints } from '../../hyperion/session.js'
import type { Changes } from '../../hyperion/status.js'
import { quoteList } from '../../system/errors.js'
import type { Context, Outcome } from '../command.js'
import { coloursFor, plural, safe } from '../text.js'

export const idArgument = {
  describe: 'An id or a unique start of one, a label, or @N. By default, the newest checkpoint',
} as const

export const sessionOption = {
  session: { type: 'string', describe: "Consider only this agent session's checkpoints" },
} as const

export const scanOption = {
  scan: { type: 'boolean', describe: 'Look at every file, whatever the watcher says' },
} as const

export const restoreOptions = {
  'dry-run': {
    type: 'boolean',
    alias: 'n',
    describe: 'Show what would be undone, and change nothing',
  },
  'files-only': {
    type: 'boolean',
    describe: 'Restore the files, and leave HEAD and the index alone',
  },
  ...scanOption,
} as const

export const binaryOption = {
  binary: { type: 'boolean', describe: 'Allow binary files, symlinks and text that is not UTF-8' },
} as const

/** Runs a command on the existing checkpoints. */
export function onCheckpoints(
  context: Context,
  { scan }: { scan?: boolean; json: boolean },
  action: (hyperion: Hyperion) => Promise<Outcome> | Outcome,
  otherwise?: () => Outcome,
): Promise<Outcome> {
  return withCheckpoints(
    context,
    { watch: context.longLived, scan },
    withWarnings(action),
    otherwise,
  )
}

/** Passes the engine's warnings on, to people and to programs. */
export function withWarnings(
  action: (hyperion: Hyperion) => Promise<Outcome> | Outcome,
): (hyperion: Hyperion) => Promise<Outcome> {
  return async (hyperion) => {
    const outcome = await action(hyperion)
    const { warnings } = hyperion
    if (warnings.length === 0) return outcome
    const data = Array.isArray(outcome.data)
      ? outcome.data
      : { ...(outcome.data as object), warnings }
    return { ...outcome, data, notes: [...warnings, ...(outcome.notes ?? [])] }
  }
}

export function changeLines(
  changes: Changes,
  context: Context,
  words: Record<keyof Changes, string>,
): string[] {
  const { green, yellow, red } = coloursFor(context)
  const painters = [
    ['created', green],
    ['modified', yellow],
    ['deleted', red],
  ] as const
  return painters.flatMap(([kind, paint]) =>
    changes[kind].map((path) => `${paint(words[kind].padEnd(9))} ${safe(path)}`),
  )
}

export function unprotectedNotes(paths: string[], what: string): string[] {
  return paths.length > 0
    ? [`warning: ${quoteList(paths.map(safe))} is above hyperion.maxFileSize, and ${what}`]
    : []
}

export function restoredOutcome(
  restored: Restored,
  context: Context,
  dryRun: boolean | undefined,
  done: string,
): Outcome {
  const words = dryRun
    ? { created: 'remove', modified: 'restore', deleted: 'recreate' }
    : { created: 'removed', modified: 'restored', deleted: 'recreated' }
  const lines = changeLines(restored, context, words)
  const { staged, movedAside, unprotected, savedAs } = restored
  const notes = [
    ...(staged.length > 0
      ? [`${dryRun ? 'would put' : 'put'} back the staging of ${plural(staged.length, 'path')}`]
      : []),
    ...movedAside.map(
      ({ path, to }) =>
        `${dryRun ? 'would move' : 'moved'} the repository '${safe(path)}' to '${safe(to)}'`,
    ),
    ...unprotectedNotes(unprotected, 'has changed; it is left as it is'),
  ]
  if (!existsSync(context.cwd)) notes.push("the current directory is gone; 'cd' out of it")
  if (savedAs) notes.push(done)
  else if (lines.length + notes.length === 0)
    notes.push(`nothing differs from ${restored.checkpointId}`)
  return { data: restored, lines, notes }
}

export function byteSize(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10))
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${['B', 'KiB', 'MiB', 'GiB'][power]}`
}
