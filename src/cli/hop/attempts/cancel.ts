import { landedProposal } from '../../../hop/attempts/landed.js'
import { withSources } from '../../../hop/attempts/sources.js'
import { cancel } from '../../../hop/commands/cancel.js'
import { openProject } from '../../../hop/open-project.js'
import type { Project } from '../../../hop/project.js'
import { stopRunningCheck } from '../../../hop/queue/stop-check.js'
import type { Attempt } from '../../../hop/store/attempts.js'
import { UsageError } from '../../../system/errors.js'
import { quoteList } from '../../../system/wording.js'
import { defineCommand } from '../../command.js'
import { finishEach, severalAttempts } from './finish-each.js'

export const cancelCommand = defineCommand({
  name: 'cancel',
  summary: 'Give attempts up, so that they never land',
  description:
    'A landing of the attempt that waits or is being checked stops. Its work stays on record as ' +
    "a cancelled state. A workspace with work that has not landed stays until 'git hop gc' finds " +
    'it idle.',
  positionals: severalAttempts,
  options: {
    reason: { type: 'string', describe: 'What the agent is told when it tries to go on' },
    check: { type: 'boolean', describe: "Only stop the queue's running check, whatever it is for" },
  },
  served: true,
  examples: [
    ['git hop cancel retries --reason "We use the proxy\'s retries"', 'Turn work down'],
    ['git hop cancel fix-test-2 fix-test-3', 'Drop the rivals that lost'],
  ],
  async run(args, context) {
    const project = await openProject(context)
    if (args.check) {
      if (args.state !== undefined || args.reason !== undefined) {
        throw new UsageError('usage', '--check takes no name and no reason', {
          next: "to give an attempt up, leave '--check' out",
        })
      }
      const data = stopRunningCheck(project)
      return { data, notes: [`stopped the check of ${quoteList(data.stopped)}`] }
    }
    const { finished, data, notes } = await finishEach(project, args, (state) =>
      cancel(project, { state, reason: args.reason }),
    )
    const lines = finished.map(({ state }) => state.id)
    const remains = finished.flatMap(({ attempt }) => whatRemains(project, attempt))
    return { data, lines, notes: [...notes!, ...remains] }
  },
})

function whatRemains(project: Project, attempt: Attempt): string[] {
  const { id, name } = attempt
  if (landedProposal(project, id))
    return [`what '${name}' has landed stays; see 'git hop undo ${name}'`]
  const source = withSources(project, attempt)[1]
  if (!source || source.status === 'cancelled') return []
  return [
    `that was only the reconciliation; the work can still land, unless you run 'git hop cancel ${source.name}'`,
  ]
}
