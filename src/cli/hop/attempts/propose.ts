import { propose } from '../../../hop/commands/propose.js'
import { openProject } from '../../../hop/open-project.js'
import { defineCommand } from '../../command.js'
import { statePositional } from '../attempt-arguments.js'

export const proposeCommand = defineCommand({
  name: 'propose',
  summary: 'Save a workspace as a proposal to land',
  description: 'Later edits in the workspace cannot change the proposal.',
  positionals: statePositional,
  options: {
    summary: { type: 'string', demandOption: true, describe: 'The message of its commit' },
  },
  served: true,
  examples: [['git hop propose --summary "Retry failed requests"', 'Propose this workspace']],
  async run({ state, summary }, context) {
    const data = await propose(await openProject(context), { state, summary })
    return { data, lines: [data.proposal.id] }
  },
})
