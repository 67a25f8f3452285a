import { nothingToRedo, redo } from '../../hyperion/commands/redo.js'
import { defineCommand } from '../command.js'
import { restoreOptions } from './arguments.js'
import { withOpenStore } from './open-store.js'
import { restoredOutcome } from './outcomes.js'

export const redoCommand = defineCommand({
  name: 'redo',
  summary: 'Take the last rollback back',
  description:
    'Brings back what the rollback replaced or removed, and leaves other paths alone. Whatever it ' +
    'replaces in turn is saved as a checkpoint. Run again, it takes back the rollback before.',
  options: restoreOptions,
  served: true,
  examples: [['git hyperion redo', 'The attempt was good after all']],
  run: ({ scan, 'dry-run': dryRun, 'files-only': filesOnly }, context) =>
    withOpenStore(context, { scan, ifNone: nothingToRedo }, async (hyperion) => {
      const restored = await redo(hyperion, { dryRun, filesOnly })
      const done = `took the rollback back; what that replaced is saved as ${restored.savedAs}`
      return restoredOutcome(restored, context, dryRun, done)
    }),
})
