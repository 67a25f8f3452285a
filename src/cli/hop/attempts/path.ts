import { path } from '../../../hop/commands/path.js'
import { openProject } from '../../../hop/open-project.js'
import { defineCommand } from '../../command.js'
import { safeOnTerminal } from '../../text.js'
import { statePositional } from '../attempt-arguments.js'

export const pathCommand = defineCommand({
  name: 'path',
  summary: "Print the path of an attempt's workspace",
  description:
    "While a conflict is being resolved, the attempt's name means that workspace. A workspace " +
    "that 'git hop gc' has parked is brought back.",
  positionals: statePositional,
  served: true,
  repeatable: true,
  examples: [['cd "$(git hop path retries)"', "Go to the workspace of 'retries'"]],
  async run({ state }, context) {
    const data = await path(await openProject(context), { state })
    return { data, lines: [safeOnTerminal(data.workspace, context)] }
  },
})
