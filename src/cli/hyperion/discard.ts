import { discard } from '../../hyperion/commands/promote.js'
import { defineCommand } from '../command.js'
import { requiredIdPositional, sessionOption } from './arguments.js'
import { withOpenStore } from './open-store.js'

export const discardCommand = defineCommand({
  name: 'discard',
  summary: 'Forget a checkpoint',
  description: 'The working tree is not touched.',
  positionals: { id: requiredIdPositional },
  options: sessionOption,
  served: true,
  examples: [['git hyperion discard "before refactor"', 'Forget it, and free its backups']],
  run: (args, context) =>
    withOpenStore(context, {}, async (hyperion) => {
      const data = await discard(hyperion, args)
      return { data, notes: [`discarded ${data.checkpointId}`] }
    }),
})
