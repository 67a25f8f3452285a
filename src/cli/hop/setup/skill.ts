import { AGENT_NAMES } from '../../../agents/agents.js'
import { globalOption, skillLines } from '../../agent-hooks.js'
import { defineCommand } from '../../command.js'

const GLOBAL_NOTE =
  "to let agents edit in a project's workspaces, also run 'git hop skill install' in that project"
const CODEX_NOTE =
  "Codex reads a project's settings only if you trust it. Its sandbox keeps .git read-only, which 'git hop init --agent codex' changes"

export const skillCommand = defineCommand({
  name: 'skill',
  summary: 'Install or print the skill that teaches an agent to use git hop',
  description:
    'Claude Code reads it from .claude/skills; the others from .agents/skills. ' +
    'The copies are kept out of Git, and one that you have edited is never replaced. ' +
    "Installing also adds the folder of Hop's workspaces to this project's settings for each agent, " +
    'so that they may edit there. No tracked file is edited: what to add is printed.',
  positionals: {
    action: { describe: 'What to do', choices: ['install', 'print'], required: true },
  },
  options: {
    agent: { type: 'string', choices: AGENT_NAMES, describe: 'For this agent only' },
    global: globalOption,
  },
  examples: [
    ['git hop skill install', 'Teach every agent that works in this project'],
    ['git hop skill print >> AGENTS.md', "Put it into the project's own instructions"],
  ],
  async run({ action, agent, global }, context) {
    const skill = await import('../../../agents/skill.js')
    if (action === 'print') return { data: { skill: skill.skillText() }, raw: skill.skillText() }
    const install = global ? skill.installGlobalSkill : skill.installProjectSkill
    const data = await install(context, agent ? [agent] : AGENT_NAMES)

    const notes = global ? [GLOBAL_NOTE] : []
    if (data.access.some((each) => each.agent === 'codex')) notes.push(CODEX_NOTE)
    return { data, lines: skillLines(data), notes }
  },
})
