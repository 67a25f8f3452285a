import type { CheckoutHook } from '../../../agents/checkout-hook.js'
import { worktreeHooks } from '../../../agents/hook-commands.js'
import { openRepository } from '../../../git/repository/repository.js'
import { UsageError } from '../../../system/errors.js'
import { ACTION, actOnAgent, agentLine, GLOBAL, hookLine } from '../../agent-hooks.js'
import { type Context, defineCommand, type Outcome } from '../../command.js'
import { safe } from '../../text.js'

export const hooksCommand = defineCommand({
  name: 'hooks',
  summary: "Install Git's post-checkout hook, or make Claude Code's worktrees attempts",
  description:
    'The post-checkout hook lets Hop follow a switch of branch at once, and not at its next ' +
    'command. It goes where core.hooksPath says, and a hook that is there already keeps running. ' +
    'No tracked file is edited: for husky, lefthook or a tracked hook, the lines to add are printed.',
  positionals: { action: ACTION },
  options: {
    agent: {
      type: 'string',
      choices: ['claude'],
      describe: "The agent's worktree hooks, in place of Git's hook",
    },
    global: GLOBAL,
  },
  examples: [
    ['git hop hooks install', 'Follow checkouts in this repository'],
    ['git hop hooks install --agent claude', "Give each 'claude --worktree' an attempt of its own"],
  ],
  async run({ action, agent, global }, context) {
    if (agent) {
      const scope = global ? 'global' : 'project'
      const hooks = await actOnAgent(action, context, worktreeHooks(), scope)
      return { data: { hooks: [hooks] }, lines: [agentLine(hooks)] }
    }
    if (global) {
      throw new UsageError('usage', "'--global' is for an agent's hooks", {
        next: 'add --agent claude',
      })
    }
    return hookOutcome(await actOnCheckoutHook(action, context), action)
  },
})

async function actOnCheckoutHook(action: string, context: Context): Promise<CheckoutHook> {
  const hook = await import('../../../agents/checkout-hook.js')
  const repository = openRepository(context)
  if (action === 'status') return hook.checkoutHookStatus(repository)
  return (action === 'install' ? hook.installCheckoutHook : hook.uninstallCheckoutHook)(repository)
}

function hookOutcome(hook: CheckoutHook, action: string): Outcome {
  const { manual, previous, shared, changed } = hook
  const data = { hooks: [hook] }
  const needsUsersEdit = manual?.added === (action === 'uninstall')
  if (needsUsersEdit) {
    const [verb, preposition] = manual.added ? ['remove', 'from'] : ['add', 'to']
    const request = `${manual.owner} owns this hook, so ${verb} this ${preposition} ${safe(manual.file)} yourself:`
    return { data, lines: [`post-checkout: ${request}`, '', ...manual.lines] }
  }
  const notes = [
    ...(previous ? [`the hook that was there before still runs, from '${previous}'`] : []),
    ...(shared && changed && action === 'install'
      ? [
          'other repositories may share this folder; the hook does nothing in those that do not use Hop',
        ]
      : []),
  ]
  return { data, lines: [hookLine('post-checkout', { ...hook, ...manual })], notes }
}
