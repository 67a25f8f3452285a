import { upkeep } from '../../hop/pool/upkeep.js'
import { openProject } from '../../hop/project.js'
import { defineCommand } from '../command.js'

export const upkeepCommand = defineCommand({
  name: 'upkeep',
  summary: "Make the spare workspace, and run gc if it is due; 'begin' starts this",
  hidden: true,
  examples: [['git hop upkeep', 'Do it now, and wait for it']],
  async run(_given, context) {
    // Exiting ends the Git commands that it has started, too.
    await upkeep(await openProject(context), () => process.exit(0))
    return { data: null }
  },
})
