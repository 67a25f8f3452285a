import { AGENT_NAMES } from '../../agents/agents.js'
import type { AgentHooks, Scope } from '../../agents/hook-settings.js'
import { locateRepository } from '../../git/repository/discovery.js'
import { UsageError } from '../../system/errors.js'
import { actionPositional, agentLines, globalOption } from '../agent-hooks.js'
import { defineCommand } from '../command.js'

export const hooksCommand = defineCommand({
  name: 'hooks',
  summary: "Take checkpoints around an agent's every turn and tool call",
  description:
    "Adds hooks to the agent's settings for this project, which are kept out of Git, and " +
    "leaves the rest of that file as it is. 'git hyperion rollback --last-turn' then undoes a " +
    'turn, with all that its shell commands did. A hook never blocks the agent. A status also ' +
    'says when hooks are out of date, and when the agent would not run them.',
  positionals: { action: actionPositional },
  options: {
    agent: {
      type: 'string',
      choices: AGENT_NAMES,
      describe: 'The agent; status and uninstall take all without it',
    },
    global: globalOption,
  },
  examples: [
    ['git hyperion hooks install --agent claude', "Protect Claude Code's turns in this project"],
    ['git hyperion hooks install --agent codex --global', "Protect Codex's turns everywhere"],
    ['git hyperion hooks status', 'Which agents are protected here?'],
  ],
  async run({ action, agent, global }, context) {
    if (action === 'install' && !agent) {
      throw new UsageError('usage', "'--agent' is missing", {
        next: `add --agent and one of ${AGENT_NAMES.join(', ')}`,
      })
    }
    const { manageAgentHooks } = await import('../../agents/hook-settings.js')
    const { turnHookFormat } = await import('../../agents/hook-formats.js')
    let scopes: Scope[] = [global ? 'global' : 'project']
    // A status shows every hook that would run here.
    if (action === 'status' && !global) {
      scopes = locateRepository(context.cwd, context.env) ? ['project', 'global'] : ['global']
    }
    const hooks: AgentHooks[] = []
    for (const name of agent ? [agent] : AGENT_NAMES) {
      for (const scope of scopes)
        hooks.push(await manageAgentHooks(context, action, turnHookFormat(name), scope))
    }
    const worthShowing = hooks.filter(({ state, changed }) => changed || state !== 'absent')

    return {
      data: { hooks },
      lines: worthShowing.length > 0 ? worthShowing.flatMap(agentLines) : ['not installed'],
    }
  },
})
