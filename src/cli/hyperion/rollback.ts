import { rollback } from '../../hyperion/commands/rollback.js'
import { asksForTurn } from '../../hyperion/commands/undo-turn.js'
import { defineCommand } from '../command.js'
import { idPositional, restoreOptions, sessionOption } from './arguments.js'
import { deleteUnsavedOption, withRoomOnDisk } from './full-disk.js'
import { openOptions, withOpenStore } from './open-store.js'
import { restoredOutcome } from './outcomes.js'
import { undoneOutcome, undoTurnAsking } from './turn-outcome.js'

export const rollbackCommand = defineCommand({
  name: 'rollback',
  summary: 'Put the files and the index back as they were at a checkpoint',
  description:
    "Whatever it replaces or removes is saved first, and 'redo' brings that back. The checkpoint " +
    'stays active. If HEAD has moved since, or a merge or rebase has begun or ended, it refuses ' +
    'with exit 23. Paths are taken literally, from the current directory. The undo of a turn leaves ' +
    "others' changes alone and names them, and is not stopped by commits. Run again, " +
    '--last-turn takes the turn before.',
  positionals: { id: idPositional },
  options: {
    until: { type: 'string', describe: 'Undo only what changed up to this later checkpoint' },
    'last-turn': {
      type: 'boolean',
      describe: "Undo an agent's own changes in its last turn that is not undone yet",
    },
    turn: { type: 'string', describe: "The same for this turn, by its id or its @N in 'list'" },
    yes: {
      type: 'boolean',
      alias: 'y',
      describe: 'Undo a turn whose end is unknown, without asking',
    },
    'skip-edited': {
      type: 'boolean',
      describe: "Leave those of a turn's files that someone else changed too",
    },
    ...sessionOption,
    ...restoreOptions,
    ...deleteUnsavedOption,
  },
  rest: 'PATH…',
  served: true,
  examples: [
    ['git hyperion rollback', 'Undo everything since the newest checkpoint'],
    ['git hyperion rollback "before refactor" -- src/api', 'Restore one directory'],
    ['git hyperion rollback --last-turn', "Undo the agent's last turn, keeping your own edits"],
  ],
  run: (args, context) =>
    withRoomOnDisk(context, args, async () => {
      const { id, until, turn, session, yes, rest } = args
      const { 'dry-run': dryRun, 'files-only': filesOnly, 'skip-edited': skipEdited } = args
      const options = { session, paths: rest.length > 0 ? rest : undefined, dryRun, filesOnly }
      if (asksForTurn({ id, until, turn, skipEdited, lastTurn: args['last-turn'] })) {
        const [open, how] = [openOptions(context, args.scan), { ...options, turn, skipEdited, yes }]
        return undoneOutcome(await undoTurnAsking(context, open, how, args.json), context, dryRun)
      }
      return withOpenStore(context, args, async (hyperion) => {
        const restored = await rollback(hyperion, { ...options, id, until })
        const done = `rolled back to ${restored.checkpointId}; 'git hyperion redo' takes that back`
        return restoredOutcome(restored, context, dryRun, done)
      })
    }),
})
