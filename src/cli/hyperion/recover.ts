import { recoverAttempts } from '../../hyperion/commands/recover.js'
import { defineCommand, type Outcome } from '../command.js'
import { safe } from '../text.js'
import { withOpenStore } from './open-store.js'

const NONE: Outcome = { data: { attempts: [] }, notes: ['there are no checkpoints'] }

export const recoverCommand = defineCommand({
  name: 'recover',
  summary: 'Check every checkpoint that any process left, and say which can be used',
  examples: [['git hyperion recover', 'After a crash: what is there to roll back to?']],
  run: (_, context) =>
    withOpenStore(context, { ifNone: () => NONE }, async (hyperion) => {
      const attempts = await recoverAttempts(hyperion)
      const lines = attempts.map(
        ({ checkpointId, reason, detail }) =>
          `${checkpointId}  ${reason ? `${reason}: ${safe(detail!)}` : 'whole'}`,
      )
      return { data: { attempts }, lines }
    }),
})
