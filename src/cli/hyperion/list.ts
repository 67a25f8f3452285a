import { list, type Listed } from '../../hyperion/commands/list.js'
import { plural } from '../../system/wording.js'
import { defineCommand, type Outcome } from '../command.js'
import { table } from '../table.js'
import { coloursFor, safe } from '../text.js'
import { sessionOption } from './arguments.js'
import { byteSize } from './outcomes.js'
import { onCheckpoints } from './session.js'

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
    onCheckpoints(
      context,
      args,
      (hyperion) => {
        const checkpoints = list(hyperion, args)
        if (checkpoints.length === 0) return NONE
        const { yellow, dim } = coloursFor(context)
        const lines = table(
          checkpoints.map((each) => [
            yellow(each.checkpointId),
            ...factsOf(each).map((fact) => fact && dim(fact)),
            safe(each.label ?? ''),
          ]),
        )
        const isCut = checkpoints.length === args.limit
        return { data: { checkpoints }, lines, notes: isCut ? ["'--limit 0' lists all"] : [] }
      },
      () => NONE,
    ),
})

function factsOf({
  shorthand,
  createdAt,
  status,
  origin,
  agent,
  filesChanged,
  size,
}: Listed): string[] {
  const time = new Date(createdAt)
  const local = new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString()
  return [
    shorthand ?? '',
    local.slice(0, 19).replace('T', ' '),
    status,
    origin === 'asked' ? '' : origin,
    safe(agent ?? ''),
    plural(filesChanged, 'file'),
    byteSize(size),
  ]
}
