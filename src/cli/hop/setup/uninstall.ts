import { defineCommand } from '../../command.js'
import { safe } from '../../text.js'

export const uninstallCommand = defineCommand({
  name: 'uninstall',
  summary: 'Take everything of git hop and git hyperion out of this repository',
  description:
    'Removes workspaces, checkpoints, records, refs, settings, hooks, the skill and the access that ' +
    'agents were given. Your files, index, branches and stashes stay. If any work exists only in ' +
    'what would go, it names that work and refuses, unless you give --yes.',
  options: {
    yes: { type: 'boolean', alias: 'y', describe: 'Go ahead, although work is lost' },
    'dry-run': { type: 'boolean', alias: 'n', describe: 'Only name the work that would be lost' },
  },
  examples: [
    ['git hop uninstall', 'Remove both tools, unless work would be lost'],
    ['git hop uninstall --dry-run', 'What would be lost?'],
  ],
  async run({ yes, 'dry-run': dryRun }, context) {
    const { uninstall } = await import('../../../agents/uninstall/uninstall.js')
    const data = await uninstall(context, { yes, dryRun, stopServers: () => context.server.stop() })
    const lines = [
      ...data.lost.map((loss) => `${dryRun ? 'would lose' : 'lost'} ${loss}`),
      ...data.removed.map((part) => `removed ${part}`),
    ]
    const nothing = dryRun ? 'no work would be lost' : 'nothing was installed'
    const notes = data.left.map((part) => `not removed: ${part}`)
    return { data, lines: lines.length > 0 ? lines.map(safe) : [nothing], notes }
  },
})
