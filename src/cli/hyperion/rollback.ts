import { rollback } from '../../hyperion/commands/rollback.js'
import { defineCommand } from '../command.js'
import { idPositional, restoreOptions, sessionOption } from './arguments.js'
import { withOpenStore } from './open-store.js'
import { restoredOutcome } from './outcomes.js'

export const rollbackCommand = defineCommand({
  name: 'rollback',
  summary: 'Put the files and the index back as they were at a checkpoint',
  description:
    "Whatever it replaces or removes is saved first, and 'redo' brings that back. The checkpoint " +
    'stays active. If HEAD has moved since, or a merge or rebase has begun or ended, it refuses ' +
    'with exit 23. Paths are taken literally, from the current directory.',
  positionals: { id: idPositional },
  options: {
    until: { type: 'string', describe: 'Undo only what changed up to this later checkpoint' },
    'last-turn': { type: 'boolean', describe: "Undo only what changed in an agent's last turn" },
    ...sessionOption,
    ...restoreOptions,
  },
  rest: 'PATH…',
  served: true,
  examples: [
    ['git hyperion rollback', 'Undo everything since the newest checkpoint'],
    ['git hyperion rollback "before refactor" -- src/api', 'Restore one directory'],
    [
      'git hyperion rollback --last-turn',
      "Undo the agent's last turn, keeping later edits to other files",
    ],
  ],
  run: (args, context) =>
    withOpenStore(context, args, async (hyperion) => {
      const { id, until, session, rest } = args
      const { 'dry-run': dryRun, 'files-only': filesOnly, 'last-turn': lastTurn } = args
      const paths = rest.length > 0 ? rest : undefined
      const options = { id, until, session, paths, dryRun, filesOnly, lastTurn }
      const restored = await rollback(hyperion, options)
      const done = `rolled back to ${restored.checkpointId}; 'git hyperion redo' takes that back`
      return restoredOutcome(restored, context, dryRun, done)
    }),
})
