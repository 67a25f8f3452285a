import { list, type Listed } from '../../hyperion/commands/list.js'
import { plural } from '../../system/wording.js'
import { defineCommand, type Outcome } from '../command.js'
import { table } from '../table.js'
import { type Colours, coloursFor, safe } from '../text.js'
import { sessionOption } from './arguments.js'
import { withOpenStore } from './open-store.js'
import { byteSize } from './outcomes.js'

const NONE: Outcome = { data: { checkpoints: [] }, notes: ['there are no checkpoints'] }

export const listCommand = defineCommand({
  name: 'list',
  summary: 'List the checkpoints, newest first',
  options: {
    limit: { type: 'number', alias: 'n', default: 50, describe: 'How many to list; 0 for all' },
    ...sessionOption,
  },
  served: true,
  repeatable: true,
  examples: [['git hyperion list -n 5', 'The last five']],
  run: (args, context) =>
    withOpenStore(context, { ifNone: () => NONE }, (hyperion) => {
      const checkpoints = list(hyperion, args)
      if (checkpoints.length === 0) return NONE
      const colours = coloursFor(context)
      const lines = table(checkpoints.map((each) => cellsOf(each, colours)))
      const isCut = checkpoints.length === args.limit
      return { data: { checkpoints }, lines, notes: isCut ? ["'--limit 0' lists all"] : [] }
    }),
})

function cellsOf(row: Listed, { yellow, dim }: Colours): string[] {
  const time = new Date(row.createdAt)
  const local = new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString()
  const facts = [
    row.shorthand ?? '',
    local.slice(0, 19).replace('T', ' '),
    row.status,
    row.origin === 'asked' ? '' : row.origin,
    safe(row.agent ?? ''),
    plural(row.filesChanged, 'file'),
    byteSize(row.size),
  ]
  return [
    yellow(row.checkpointId),
    ...facts.map((fact) => fact && dim(fact)),
    safe(row.label ?? ''),
  ]
}
