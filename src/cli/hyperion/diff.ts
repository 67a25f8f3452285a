import type { PathDiff } from '../../hyperion/commands/diff.js'
import { plural } from '../../system/wording.js'
import { defineCommand } from '../command.js'
import { colourHunkLine, type Colours, coloursFor, safe, safeBlock } from '../text.js'
import { idPositional, scanOption, sessionOption } from './arguments.js'
import { withOpenStore } from './open-store.js'

export const OMISSIONS = {
  binary: 'binary',
  ignored: 'ignored by Git, so its content is not shown',
  large: 'too large to show',
  unreadable: 'cannot be read',
  'backup missing': 'its backup is missing',
}

export const diffCommand = defineCommand({
  name: 'diff',
  summary: 'Show what has changed since a checkpoint, or between two',
  description:
    'For reading: it shows every kind of change, modes and empty directories included. For a ' +
    "patch to apply, use 'patch'.",
  positionals: {
    id: idPositional,
    id2: { describe: 'A second checkpoint, instead of the working tree' },
  },
  options: {
    stat: { type: 'boolean', describe: 'Give one line for each path' },
    ...sessionOption,
    ...scanOption,
  },
  served: true,
  repeatable: true,
  examples: [
    ['git hyperion diff', 'What has changed since the newest checkpoint?'],
    ['git hyperion diff @1 @0 --stat', 'And between the last two?'],
  ],
  run: (args, context) =>
    withOpenStore(context, args, async (hyperion) => {
      const { diff } = await import('../../hyperion/commands/diff.js')
      const paths = await diff(hyperion, { id: args.id, to: args.id2, session: args.session })
      const colours = coloursFor(context)
      const lines = args.stat
        ? statLines(paths, colours)
        : paths.flatMap((path) => fullLines(path, colours))
      return { data: { paths }, lines, paged: true }
    }),
})

function describe(path: PathDiff): string {
  return path.omitted ? `${changeOf(path)}; ${OMISSIONS[path.omitted]}` : changeOf(path)
}

function changeOf({ before, after }: PathDiff): string {
  if (!before) return `new ${after}`
  if (!after) return `deleted ${before}`
  return before === after ? 'modified' : `${before} -> ${after}`
}

export function fullLines(path: PathDiff, colours: Colours): string[] {
  return [
    colours.bold(`diff ${safe(path.path)} (${describe(path)})`),
    ...path.lines.map((line) => colourHunkLine(colours, safeBlock(line))),
  ]
}

function statLines(paths: PathDiff[], { green, red }: Colours): string[] {
  if (paths.length === 0) return []
  const width = paths.reduce(
    (widest, { path }) => Math.max(widest, Math.min(60, safe(path).length)),
    0,
  )
  const total = (field: 'added' | 'removed'): number =>
    paths.reduce((sum, path) => sum + path[field], 0)
  return [
    ...paths.map(
      (each) =>
        ` ${safe(each.path).padEnd(width)} | ${green(`+${each.added}`)} ${red(`-${each.removed}`)}  ${describe(each)}`,
    ),
    ` ${plural(paths.length, 'path')} changed, ${plural(total('added'), 'line')} added, ${total('removed')} removed`,
  ]
}
