import { constants, setPriority } from 'node:os'
import { upkeep } from '../../../hop/commands/upkeep.js'
import { openProject } from '../../../hop/open-project.js'
import { defineCommand } from '../../command.js'

export const upkeepCommand = defineCommand({
  name: 'upkeep',
  summary: "Make the spare workspace, and run gc if it is due; 'begin' starts this",
  hidden: true,
  examples: [['git hop upkeep', 'Do it now, and wait for it']],
  async run(_, context) {
    setPriority(constants.priority.PRIORITY_LOW)
    await upkeep(await openProject(context), endWithChildren)
    return { data: null }
  },
})

/** When `begin` has started this process, it leads a group, which holds its Git commands too. */
function endWithChildren(): void {
  try {
    process.kill(-process.pid, 'SIGKILL')
  } finally {
    process.exit(1)
  }
}
