// The two kinds of hooks that we install, each in the form that its agent takes.
import type { AgentName } from './agents.js'
import { type HookSet, turnHooks, worktreeHooks } from './hook-commands.js'
import { findHooks } from './hook-entries.js'
import { findAgentObstacles } from './hook-obstacles.js'
import { type HookFormat, jsonHooks } from './hook-settings.js'
import { opencodePlugin } from './opencode-plugin.js'

export function turnHookFormat(agent: AgentName): HookFormat {
  return agent === 'opencode' ? opencodePlugin : formatOf(turnHooks(agent))
}

export function worktreeHookFormat(): HookFormat {
  return formatOf(worktreeHooks())
}

function formatOf(set: HookSet): HookFormat {
  return {
    ...jsonHooks(set),
    obstacles: ({ file, text, repository }, caller) =>
      findAgentObstacles(set.agent, { caller, file, repository, hooks: findHooks(text, set) }),
  }
}
