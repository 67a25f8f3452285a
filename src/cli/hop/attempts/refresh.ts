import { refresh } from '../../../hop/commands/refresh.js'
import { openProject } from '../../../hop/open-project.js'
import { defineCommand } from '../../command.js'
import { safeOnTerminal } from '../../text.js'
import { liveOutput, statePositional } from '../attempt-arguments.js'

export const refreshCommand = defineCommand({
  name: 'refresh',
  summary: 'Merge newer landings into a workspace',
  description:
    'Checkpoints the workspace first. A conflict is exit 20, with its markers left in the ' +
    'workspace for you to resolve.',
  positionals: statePositional,
  examples: [['git hop refresh', 'Catch this workspace up with the accepted head']],
  async run({ state, json }, context) {
    const onOutput = liveOutput(context, json)
    const data = await refresh(await openProject(context), { state, onOutput })
    const note =
      data.state.id === data.saved.id
        ? 'there are no newer landings'
        : `merged ${data.base.id}; what the workspace held is saved as ${data.saved.id}`
    return { data, lines: [safeOnTerminal(data.workspace, context)], notes: [note] }
  },
})
