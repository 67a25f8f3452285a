// What `git hop hooks` and `git hyperion hooks` have in common.
import { AGENTS } from '../agents/agents.js'
import type { HookSet } from '../agents/hook-commands.js'
import type { HookState } from '../agents/hook-entries.js'
import type { AgentHooks, Scope } from '../agents/hook-settings.js'
import type { Context, Option, Positional } from './command.js'
import { safe } from './text.js'

export const ACTION = {
  describe: 'What to do',
  choices: ['install', 'uninstall', 'status'],
  required: true,
} as const satisfies Positional

export const GLOBAL = {
  type: 'boolean',
  describe: "In the user's settings, for every repository",
} as const satisfies Option

export async function actOnAgent(
  action: string,
  context: Context,
  set: HookSet,
  scope: Scope,
): Promise<AgentHooks> {
  const settings = await import('../agents/hook-settings.js')
  if (action === 'status') return settings.agentHooksStatus(context, set, scope)
  const act = action === 'install' ? settings.installAgentHooks : settings.uninstallAgentHooks
  return act(context, set, scope)
}

export function agentLine(hooks: AgentHooks): string {
  return hookLine(AGENTS[hooks.agent].title, hooks)
}

export function hookLine(
  subject: string,
  { state, changed, file }: { state: HookState; changed: boolean; file: string },
): string {
  const told = {
    installed: 'installed in',
    outdated: 'out of date, so install it again, in',
    absent: changed ? 'removed from' : 'not installed in',
  }
  return `${subject}: ${told[state]} ${safe(file)}`
}
