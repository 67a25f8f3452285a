import { rehydrate } from '../../hyperion/commands/recover.js'
import { defineCommand } from '../command.js'
import { requiredIdPositional } from './arguments.js'
import { withOpenStore } from './open-store.js'

export const rehydrateCommand = defineCommand({
  name: 'rehydrate',
  summary: "Verify one checkpoint's journal, manifest and every backup",
  description: 'Other commands load a checkpoint by themselves, and verify what they use of it.',
  positionals: { id: requiredIdPositional },
  served: true,
  repeatable: true,
  examples: [['git hyperion rehydrate @0', 'Is the newest checkpoint whole?']],
  run: (args, context) =>
    withOpenStore(context, {}, async (hyperion) => {
      const checkpointId = await rehydrate(hyperion, args)
      return { data: { checkpointId }, lines: [checkpointId] }
    }),
})
