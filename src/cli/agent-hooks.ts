// What the commands that set agents up have in common.
import type { Access } from '../agents/access/access.js'
import { AGENTS } from '../agents/agents.js'
import type { HookState } from '../agents/hook-entries.js'
import type { AgentHooks } from '../agents/hook-settings.js'
import type { InstalledSkill } from '../agents/skill.js'
import type { Option, Positional } from './command.js'
import { safe } from './text.js'

export const actionPositional = {
  describe: 'What to do',
  choices: ['install', 'uninstall', 'status'],
  required: true,
} as const satisfies Positional

export const globalOption = {
  type: 'boolean',
  describe: "In the user's settings, for every repository",
} as const satisfies Option

export function agentLines(hooks: AgentHooks): string[] {
  const obstacles = hooks.obstacles.map((obstacle) => `  not running: ${safe(obstacle)}`)
  return [hookLine(AGENTS[hooks.agent].title, hooks), ...obstacles]
}

export function hookLine(
  subject: string,
  { state, changed, file }: { state: HookState; changed: boolean; file: string },
): string {
  const phrases = {
    installed: 'installed in',
    outdated: 'out of date, so install it again, in',
    absent: changed ? 'removed from' : 'not installed in',
  }
  return `${subject}: ${phrases[state]} ${safe(file)}`
}

export function skillLines({ files, access }: InstalledSkill): string[] {
  return [...files.map((file) => `skill: installed in ${file}`), ...access.map(accessLine)].map(
    safe,
  )
}

function accessLine({ agent, folder, setting, file, opens, manual }: Access): string {
  const { title } = AGENTS[agent]
  const effect = opens ? `sandboxed commands may write ${opens}` : `may read and edit ${folder}`
  if (!manual) return `${title}: ${effect}, by ${setting} in ${file}`
  const request = `add ${JSON.stringify(folder)} to ${setting} in ${file} yourself`
  return `${title}: ${manual}, so ${request}${opens ? `; then ${effect}` : ''}`
}
