import { redoEverywhere } from '../../hyperion/commands/undo-turn.js'
import { defineCommand } from '../command.js'
import { restoreOptions } from './arguments.js'
import { openOptions } from './open-store.js'
import { joinedOutcome } from './turn-outcome.js'

export const redoCommand = defineCommand({
  name: 'redo',
  summary: 'Take the last rollback back',
  description:
    'Brings back what the rollback replaced or removed, and leaves other paths alone. Whatever it ' +
    'replaces in turn is saved as a checkpoint. Run again, it takes back the rollback before.',
  options: {
    turn: { type: 'string', describe: 'Go ahead only if the last rollback undid this turn' },
    ...restoreOptions,
  },
  served: true,
  examples: [['git hyperion redo', 'The attempt was good after all']],
  async run({ scan, turn, 'dry-run': dryRun, 'files-only': filesOnly }, context) {
    const options = { turn, dryRun, filesOnly }
    const redone = await redoEverywhere(context, openOptions(context, scan), options)
    const { lines, notes } = joinedOutcome(redone, context, dryRun)
    const saved = [redone, ...redone.elsewhere].flatMap(({ savedAs }) => savedAs ?? [])
    if (saved.length > 0)
      notes.push(`took the rollback back; what that replaced is saved as ${saved.join(', ')}`)
    else if (lines.length + notes.length === 0 && !redone.left)
      notes.push(`nothing differs from ${redone.checkpointId}`)
    return { data: redone, lines, notes: [...redone.warnings, ...notes] }
  },
})
