import { afterCheckout } from '../../../hop/commands/post-checkout.js'
import { toCommandError } from '../../../system/errors.js'
import { defineCommand } from '../../command.js'
import { syncNotes } from '../notes.js'

export const postCheckoutCommand = defineCommand({
  name: 'post-checkout',
  hidden: true,
  summary: "Catch your checkout up after a switch; Git's post-checkout hook runs this",
  positionals: {
    old: { describe: 'The commit before' },
    new: { describe: 'The commit after' },
    flag: { describe: '1 if a branch was checked out, 0 if files were' },
  },
  served: true,
  repeatable: true,
  examples: [['git hop post-checkout "$@"', 'In a post-checkout hook']],
  async run({ flag }, context) {
    try {
      const sync = flag === '0' ? undefined : await afterCheckout(context)
      const caughtUp = sync?.status === 'synced' ? ['hop: caught up with the accepted work'] : []
      return { data: { sync: sync ?? null }, notes: [...caughtUp, ...syncNotes(sync)] }
    } catch (error) {
      // The checkout is done, and must not be reported as failed.
      const { message, next } = toCommandError(error)
      return { data: { sync: null }, notes: [`warning: hop: ${message}`, `hint: ${next}`] }
    }
  },
})
