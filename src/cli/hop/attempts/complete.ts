import { LIMITS } from '../../../hop/attempts/user-text.js'
import { complete } from '../../../hop/commands/complete.js'
import { openProject } from '../../../hop/open-project.js'
import { decodeText } from '../../../system/text-encoding.js'
import { defineCommand } from '../../command.js'
import { finishEach, severalAttempts } from './finish-each.js'

export const completeCommand = defineCommand({
  name: 'complete',
  summary: "Record an attempt's outcome and final answer",
  description:
    'Frees the workspace for another attempt, unless it holds work that has not landed. A ' +
    'proposal that waits for review goes on waiting.',
  positionals: severalAttempts,
  options: {
    summary: {
      type: 'string',
      describe: "What came of it; by default, its last proposal's summary",
    },
    stdin: { type: 'boolean', describe: 'Read the final answer from standard input' },
  },
  served: true,
  examples: [
    ['git hop complete --summary "Added retries"', "End this workspace's attempt"],
    ['git hop complete --summary "No change needed" --stdin <answer.md', 'With the answer'],
    ['git hop complete retries dark-mode', 'Clear two landed attempts off the board'],
  ],
  async run({ summary, stdin, ...names }, context) {
    const answer = stdin ? decodeText(await context.stdin(LIMITS.answer)) : undefined
    const project = await openProject(context)
    return finishEach(project, names, (state) => complete(project, { state, summary, answer }))
  },
})
