import { gc } from '../../../hop/commands/gc.js'
import { openProject } from '../../../hop/project.js'
import { defineCommand } from '../../command.js'
import { safe } from '../../text.js'

export const gcCommand = defineCommand({
  name: 'gc',
  summary: 'Park idle attempts, and remove unused trees and old trash',
  description:
    'An attempt idle for 24 hours is checkpointed and loses its workspace, which comes back with ' +
    'its next prompt. A workspace that is in use, or locked with git worktree lock, is left alone.',
  options: {
    all: { type: 'boolean', describe: 'Park every attempt, and remove every free tree' },
  },
  examples: [['git hop gc --all', 'Give back all the disk space that can be had']],
  async run({ all }, context) {
    const data = await gc(await openProject(context), { all })
    const lines = [
      ...data.parked.map((id) => `parked ${id}`),
      ...data.removed.map((path) => `removed ${path}`),
      ...data.kept.map(({ path, reason }) => `kept ${path}: ${reason}`),
    ]
    return { data, lines: lines.map(safe), notes: lines.length > 0 ? [] : ['nothing to do'] }
  },
})
