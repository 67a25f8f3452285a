import { LIMITS } from '../../../hop/attempts/user-text.js'
import { complete } from '../../../hop/commands/complete.js'
import { openProject } from '../../../hop/open-project.js'
import { decodeText } from '../../../system/text-encoding.js'
import { defineCommand } from '../../command.js'
import { finishedOutcome, statePositional } from '../attempt-arguments.js'

export const completeCommand = defineCommand({
  name: 'complete',
  summary: "Record an attempt's outcome and final answer",
  description: 'Frees the workspace for another attempt, unless it holds work that has not landed.',
  positionals: statePositional,
  options: {
    summary: { type: 'string', demandOption: true, describe: 'What came of the attempt' },
    stdin: { type: 'boolean', describe: 'Read the final answer from standard input' },
  },
  served: true,
  examples: [
    ['git hop complete --summary "Added retries"', "End this workspace's attempt"],
    ['git hop complete --summary "No change needed" --stdin <answer.md', 'With the answer'],
  ],
  async run({ state, summary, stdin }, context) {
    const answer = stdin ? decodeText(await context.stdin(LIMITS.answer)) : undefined
    return finishedOutcome(await complete(await openProject(context), { state, summary, answer }))
  },
})
