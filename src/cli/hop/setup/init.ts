import { init } from '../../../hop/commands/init.js'
import { defineCommand } from '../../command.js'

export const initCommand = defineCommand({
  name: 'init',
  summary: 'Set Hop up, with HEAD as the first accepted state',
  description: "It moves no branch, index or file. 'begin' does this by itself when needed.",
  examples: [['git hop init', 'Set Hop up in this repository']],
  async run(_, context) {
    const data = await init(context)
    const note = `Hop ${data.created ? 'is' : 'was already'} set up in '${data.root}'`
    return { data, lines: [data.state.id], notes: [note] }
  },
})
