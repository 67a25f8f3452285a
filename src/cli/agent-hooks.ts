// What `git hop hooks` and `git hyperion hooks` have in common.
import { AGENTS } from '../agents/agents.js'
import type { HookState } from '../agents/hook-entries.js'
import type { AgentHooks } from '../agents/hook-settings.js'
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

export function agentLine(hooks: AgentHooks): string {
  return hookLine(AGENTS[hooks.agent].title, hooks)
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
