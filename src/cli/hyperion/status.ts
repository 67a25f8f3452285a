import { status } from '../../hyperion/commands/status.js'
import { defineCommand } from '../command.js'
import { idPositional, scanOption, sessionOption } from './arguments.js'
import { withOpenStore } from './open-store.js'
import { changeLines, unprotectedNotes } from './outcomes.js'

export const statusCommand = defineCommand({
  name: 'status',
  summary: 'List what differs from a checkpoint',
  positionals: { id: idPositional },
  options: { ...sessionOption, ...scanOption },
  served: true,
  repeatable: true,
  examples: [
    ['git hyperion status', 'What has changed since the newest checkpoint?'],
    ['git hyperion status @1 --json', 'And since the one before, for a program'],
  ],
  run: (args, context) =>
    withOpenStore(context, args, async (hyperion) => {
      const data = await status(hyperion, args)
      const lines = changeLines(data, context)
      const notes = unprotectedNotes(data.unprotected, 'has changed')
      if (lines.length + notes.length === 0) notes.push(`no file differs from ${data.checkpointId}`)
      return { data, lines, notes }
    }),
})
