import { checkpoint } from '../../../hop/commands/checkpoint.js'
import { openProject } from '../../../hop/open-project.js'
import { defineCommand } from '../../command.js'
import { statePositional } from '../attempt-arguments.js'

export const checkpointCommand = defineCommand({
  name: 'checkpoint',
  summary: 'Save what a workspace holds now',
  description: "Holds what 'git add -A' would stage there, and keeps the commits made there.",
  positionals: statePositional,
  served: true,
  examples: [['id=$(git hop checkpoint)', "Save this workspace, for a later 'git hop restore'"]],
  async run({ state }, context) {
    const data = await checkpoint(await openProject(context), { state })
    return { data, lines: [data.state.id] }
  },
})
