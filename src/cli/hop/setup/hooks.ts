import type { CheckoutHook } from '../../../agents/checkout-hook.js'
import { openRepository } from '../../../git/repository/repository.js'
import { UsageError } from '../../../system/errors.js'
import { actionPositional, agentLines, globalOption, hookLine } from '../../agent-hooks.js'
import { defineCommand, type Outcome } from '../../command.js'
import { safe } from '../../text.js'

const SHARED_NOTE =
  'other repositories may share this folder; the hook does nothing in those that do not use Hop'

export const hooksCommand = defineCommand({
  name: 'hooks',
  summary: "Install Git's post-checkout hook, or make Claude Code's worktrees attempts",
  description:
    'The post-checkout hook lets Hop follow a switch of branch at once, and not at its next ' +
    'command. It goes where core.hooksPath says, and a hook that is there already keeps running. ' +
    'No tracked file is edited: for husky, lefthook or a tracked hook, the lines to add are printed.',
  positionals: { action: actionPositional },
  options: {
    agent: {
      type: 'string',
      choices: ['claude'],
      describe: "The agent's worktree hooks, in place of Git's hook",
    },
    global: globalOption,
  },
  examples: [
    ['git hop hooks install', 'Follow checkouts in this repository'],
    ['git hop hooks install --agent claude', "Give each 'claude --worktree' an attempt of its own"],
  ],
  async run({ action, agent, global }, context) {
    if (agent) {
      const { manageAgentHooks } = await import('../../../agents/hook-settings.js')
      const { worktreeHookFormat } = await import('../../../agents/hook-formats.js')
      const scope = global ? 'global' : 'project'
      const hooks = await manageAgentHooks(context, action, worktreeHookFormat(), scope)
      return { data: { hooks: [hooks] }, lines: agentLines(hooks) }
    }
    if (global) {
      throw new UsageError('usage', "'--global' is for an agent's hooks", {
        next: 'add --agent claude',
      })
    }
    const { manageCheckoutHook } = await import('../../../agents/checkout-hook.js')
    return hookOutcome(await manageCheckoutHook(openRepository(context), action), action)
  },
})

function hookOutcome(hook: CheckoutHook, action: string): Outcome {
  const { manual, previous, shared, changed } = hook
  const data = { hooks: [hook] }
  // In a hook that is not ours to edit, the user has to add or remove our lines.
  const needsUsersEdit = manual?.added === (action === 'uninstall')
  if (needsUsersEdit) {
    const [verb, preposition] = manual.added ? ['remove', 'from'] : ['add', 'to']
    const request = `${manual.owner} owns this hook, so ${verb} this ${preposition} ${safe(manual.file)} yourself:`
    return { data, lines: [`post-checkout: ${request}`, '', ...manual.lines] }
  }
  const notes = previous ? [`the hook that was there before still runs, from '${previous}'`] : []
  if (shared && changed && action === 'install') notes.push(SHARED_NOTE)
  return { data, lines: [hookLine('post-checkout', { ...hook, ...manual })], notes }
}
