import { openProject } from '../../../hop/open-project.js'
import { compare } from '../../../hop/views/compare.js'
import { defineCommand } from '../../command.js'
import { coloursFor } from '../../text.js'
import { nextSteps, sideBySide } from './side-by-side.js'

export const compareCommand = defineCommand({
  name: 'compare',
  summary: 'Show rival attempts side by side',
  description:
    "Each workspace counts as it is now. 'git hop diff A B' shows how two of them differ.",
  positionals: {
    attempt: {
      variadic: true,
      describe:
        'Attempts, or states of them. One stands for all the attempts at its task. By default, ' +
        "this workspace's task, or the newest",
    },
  },
  served: true,
  repeatable: true,
  examples: [
    ['git hop compare', 'The attempts at the newest task'],
    ['git hop compare retries backoff', 'Any two attempts'],
  ],
  async run({ attempt }, context) {
    const data = await compare(await openProject(context), { states: attempt })
    const lines = sideBySide(coloursFor(context), data.attempts)
    return { data, lines, notes: nextSteps(data.attempts) }
  },
})
