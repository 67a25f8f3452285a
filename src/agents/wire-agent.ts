// All that one agent needs in a project: its hooks, the skill, and access.
import type { Caller } from '../git/repository/repository.js'
import { findRoot } from '../hop/project.js'
import type { AgentName } from './agents.js'
import { callerAtTop } from './caller-at-top.js'
import { turnHookFormat } from './hook-formats.js'
import { type AgentHooks, manageAgentHooks } from './hook-settings.js'
import { type InstalledSkill, installProjectSkill } from './skill.js'

export interface WiredAgent {
  hooks: AgentHooks
  skill: InstalledSkill
}

/** Each step can be repeated, so after a refusal the same command finishes the rest. */
export async function wireAgent(caller: Caller, agent: AgentName): Promise<WiredAgent> {
  const inCheckout = callerAtTop(findRoot(caller))
  const format = turnHookFormat(agent)
  const global = await manageAgentHooks(inCheckout, 'status', format, 'global')
  // The user's hooks run here too, and a second set would only double the time that they take.
  const hooks =
    global.state === 'installed'
      ? global
      : await manageAgentHooks(inCheckout, 'install', format, 'project')
  return { hooks, skill: await installProjectSkill(inCheckout, [agent], { sandbox: true }) }
}
