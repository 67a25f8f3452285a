import { AGENT_NAMES, AGENTS } from '../../../agents/agents.js'
import { init } from '../../../hop/commands/init.js'
import { agentLines, skillLines } from '../../agent-hooks.js'
import { defineCommand } from '../../command.js'

export const initCommand = defineCommand({
  name: 'init',
  summary: 'Set Hop up, and with --agent all that an agent needs',
  description:
    "HEAD becomes the first accepted state; no branch, index or tracked file changes. 'begin' does " +
    'this by itself when needed. With --agent, it also installs the hooks that make turns undoable, ' +
    "the skill, and access to the workspaces, and it lets Hop's commands work inside the agent's " +
    "sandbox. It prints what each setting opens. 'git hop uninstall' takes it all out again.",
  options: {
    agent: { type: 'string', choices: AGENT_NAMES, describe: 'The agent to set up' },
  },
  examples: [
    ['git hop init --agent claude', 'Set Hop and Claude Code up in this repository'],
    ['git hop init', 'Set up Hop alone'],
  ],
  async run({ agent }, context) {
    const data = await init(context)
    const note = `Hop ${data.created ? 'is' : 'was already'} set up in '${data.root}'`
    if (!agent) return { data, lines: [data.state.id], notes: [note] }
    const { wireAgent } = await import('../../../agents/wire-agent.js')
    const { hooks, skill } = await wireAgent(context, agent)
    return {
      data: { ...data, hooks, skill },
      lines: [...agentLines(hooks), ...skillLines(skill)],
      notes: [note, `restart ${AGENTS[agent].title} if it is running`],
    }
  },
})
