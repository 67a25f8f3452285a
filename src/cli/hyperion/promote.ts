import { promote } from '../../hyperion/commands/promote.js'
import { CallerNeeded, CommandError } from '../../system/errors.js'
import { defineCommand } from '../command.js'
import { binaryOption, idArgument, sessionOption } from './arguments.js'
import { forStdout } from './patch.js'
import { onCheckpoints } from './session.js'

export const promoteCommand = defineCommand({
  name: 'promote',
  summary: "Keep the tree as it is, and free a checkpoint's backups",
  description: 'The checkpoint becomes an audit record, and can no longer be rolled back to.',
  positionals: { id: idArgument },
  options: {
    patch: {
      type: 'boolean',
      describe: 'Print the patch first; if that fails, nothing is promoted',
    },
    ...binaryOption,
    ...sessionOption,
  },
  examples: [['git hyperion promote --patch > ../attempt.patch', 'Keep the result, and its patch']],
  async run(args, context) {
    const { id, session, binary, patch: exportPatch, json } = args
    // Only the caller's own process can know that the patch was written.
    if (exportPatch && context.resident) throw new CallerNeeded()
    const deliver = (patch: string): void => {
      if (json || context.stdout(forStdout(patch, context)) !== false) return
      throw new CommandError(
        'output_closed',
        'the patch could not be written, so nothing was promoted',
        {
          next: 'send it to a file',
        },
      )
    }
    return onCheckpoints(context, args, async (hyperion) => {
      const data = await promote(hyperion, { id, session, binary, exportPatch, deliver })
      return { data, notes: [`promoted ${data.checkpointId}`] }
    })
  },
})
