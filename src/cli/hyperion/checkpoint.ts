import { checkpoint } from '../../hyperion/commands/checkpoint.js'
import { withHyperion } from '../../hyperion/open.js'
import { defineCommand } from '../command.js'
import { scanOption } from './arguments.js'
import { withWarnings } from './open-store.js'
import { unprotectedNotes } from './outcomes.js'

export const checkpointCommand = defineCommand({
  name: 'checkpoint',
  aliases: ['snapshot'],
  summary: 'Record the working tree and the index, and print the new id',
  description:
    'Covers tracked files, untracked files that are not ignored, and .env files. The checkpoint ' +
    'stays until it is promoted or discarded. No commit is made and no branch moves.',
  options: {
    message: {
      type: 'string',
      alias: ['m', 'label'],
      describe: 'A label, which can stand for the id',
    },
    agent: { type: 'string', describe: 'The agent that it is for' },
    session: { type: 'string', describe: 'The agent session that it belongs to' },
    ...scanOption,
  },
  served: true,
  examples: [
    ['git hyperion checkpoint -m "before refactor"', 'Take a labelled checkpoint'],
    ['id=$(git hyperion checkpoint)', 'Keep its id in a script'],
  ],
  run: ({ message, agent, session, scan }, context) =>
    withHyperion(context, { watch: context.longLived, scan }, async (hyperion) => {
      const data = await checkpoint(hyperion, { label: message, agent, session })
      const notes = unprotectedNotes(data.unprotected, 'is not protected')
      return withWarnings({ data, lines: [data.checkpointId], notes }, hyperion)
    }),
})
