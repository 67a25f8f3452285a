import { list, type Listed } from '../../hyperion/list.js'
import { defineCommand, type Outcome } from '../command.js'
import { coloursFor, plural, safe } from '../text.js'
import { byteSize, onCheckpoints, sessionOption } from './shared.js'

const NONE: Outcome = { data: { checkpoints: [] }, notes: ['there are no checkpoints'] }

export const listCommand = defineCommand({
  name: 'list',
  summary: 'List the checkpoints, newest first',
  options: {
    limit: { type: 'number', alias: 'n', default: 50, describe: 'How many to list; 0 for all' },
    ...sessionOption,
  },
  examples: [['git hyperion list -n 5', 'The last five']],
  run: (args, context) =>
    onCheckpoints(
      context,
      args,
      (hyperion) => {
        const checkpoints = list(hyperion, args)
        if (checkpoints.length === 0) return NONE
        const { yellow, dim } = coloursFor(context)
        const rows = checkpoints.map(cellsOf)
        const widths = rows[0]!.map((_, column) =>
          rows.reduce((most, row) => Math.max(most, row[column]!.length), 0),
        )
        const lines = rows.map((row) => {
          const [id, ...facts] = row
            .slice(0, -1)
            .flatMap((cell, at) => (widths[at] ? [cell.padEnd(widths[at])] : []))
          return `${yellow(id)}  ${dim(facts.join('  '))}  ${row.at(-1)}`.trimEnd()
        })
        const isCut = checkpoints.length === args.limit
        return { data: { checkpoints }, lines, notes: isCut ? ["'--limit 0' lists all"] : [] }
      },
      () => NONE,
    ),
})

function cellsOf({
  checkpointId,
  shorthand,
  createdAt,
  status,
  origin,
  agent,
  filesChanged,
  size,
  label,
}: Listed): string[] {
  const time = new Date(createdAt)
  const local = new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString()
  return [
    checkpointId,
    shorthand ?? '',
    local.slice(0, 19).replace('T', ' '),
    status,
    origin === 'asked' ? '' : origin,
    safe(agent ?? ''),
    plural(filesChanged, 'file'),
    byteSize(size),
    safe(label ?? ''),
  ]
}
