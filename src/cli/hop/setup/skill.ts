import { AGENT_NAMES } from '../../../agents/agents.js'
import { GLOBAL } from '../../agent-hooks.js'
import { defineCommand } from '../../command.js'
import { safe } from '../../text.js'

export const skillCommand = defineCommand({
  name: 'skill',
  summary: 'Install or print the skill that teaches an agent to use git hop',
  description:
    'Claude Code reads it from .claude/skills; Codex, Gemini CLI and Cursor from .agents/skills. ' +
    'The copies are kept out of Git, and one that you have edited is never replaced.',
  positionals: {
    action: { describe: 'What to do', choices: ['install', 'print'], required: true },
  },
  options: {
    agent: { type: 'string', choices: AGENT_NAMES, describe: 'For this agent only' },
    global: GLOBAL,
  },
  examples: [
    ['git hop skill install', 'Teach every agent that works in this project'],
    ['git hop skill print >> AGENTS.md', "Put it into the project's own instructions"],
  ],
  async run({ action, agent, global }, context) {
    const { installSkill, skillText } = await import('../../../agents/skill.js')
    if (action === 'print') return { data: { skill: skillText() }, raw: skillText() }
    const agents = agent ? [agent] : AGENT_NAMES
    const files = await installSkill(context, agents, global ? 'global' : 'project')
    return { data: { files }, lines: files.map((file) => `installed in ${safe(file)}`) }
  },
})
