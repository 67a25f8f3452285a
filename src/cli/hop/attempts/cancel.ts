import { cancel } from '../../../hop/commands/cancel.js'
import { openProject } from '../../../hop/open-project.js'
import { defineCommand } from '../../command.js'
import { finishedOutcome, statePositional } from '../attempt-arguments.js'

export const cancelCommand = defineCommand({
  name: 'cancel',
  summary: 'Give an attempt up',
  description:
    'Its work stays on record as a cancelled state. A workspace with work that has not landed ' +
    "stays until 'git hop gc' finds it idle.",
  positionals: statePositional,
  served: true,
  examples: [['git hop cancel P_3f9a', 'Give up the attempt of that prompt']],
  async run({ state }, context) {
    const data = await cancel(await openProject(context), { state })
    return { ...finishedOutcome(data), lines: [data.state.id] }
  },
})
