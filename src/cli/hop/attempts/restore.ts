import { restore } from '../../../hop/commands/restore.js'
import { openProject } from '../../../hop/open-project.js'
import { defineCommand } from '../../command.js'
import { liveOutput } from '../attempt-arguments.js'

export const restoreCommand = defineCommand({
  name: 'restore',
  summary: 'Take a workspace back to a checkpoint',
  description:
    'Checkpoints the workspace first, so a restore can itself be undone. A workspace that is ' +
    'missing or broken is made anew.',
  positionals: {
    checkpoint: { describe: 'A checkpoint, proposal or prompt of the attempt', required: true },
  },
  examples: [['git hop restore C_77b0', 'Go back to that checkpoint']],
  async run({ checkpoint, json }, context) {
    const onOutput = liveOutput(context, json)
    const data = await restore(await openProject(context), { checkpoint, onOutput })
    const done = `restored '${data.workspace}'; what it held is saved as ${data.saved.id}`
    return { data, lines: [data.state.id], notes: [...data.notes, done] }
  },
})
