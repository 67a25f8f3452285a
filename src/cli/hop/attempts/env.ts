import { env } from '../../../hop/commands/env.js'
import { openProject } from '../../../hop/open-project.js'
import { shellQuoted } from '../../../system/shell-word.js'
import { defineCommand } from '../../command.js'
import { safeOnTerminal } from '../../text.js'
import { statePositional } from '../attempt-arguments.js'

export const envCommand = defineCommand({
  name: 'env',
  summary: "Print an attempt's HOP_ variables, for a shell",
  positionals: statePositional,
  served: true,
  repeatable: true,
  examples: [['eval "$(git hop env)"', 'Set HOP_PORT, HOP_WORKSPACE and the others']],
  async run({ state }, context) {
    const data = env(await openProject(context), { state })
    const lines = Object.entries(data).map(
      ([name, value]) => `export ${name}=${shellQuoted(safeOnTerminal(value, context))}`,
    )
    return { data, lines }
  },
})
