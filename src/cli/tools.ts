import type { Command, Tool, ToolName } from './command.js'
import { completionCommands } from './completion-command.js'
import { helpCommand } from './help-command.js'
import { hookCommand as hopHook } from './hop/setup/hook.js'
import { hooksCommand as hopHooks } from './hop/setup/hooks.js'
import { skillCommand } from './hop/setup/skill.js'
import { hookCommand as hyperionHook } from './hyperion/hook.js'
import { hooksCommand as hyperionHooks } from './hyperion/hooks.js'
import { mcpCommand } from './mcp-command.js'

const AGENT_COMMANDS = {
  hop: [hopHooks, hopHook, skillCommand],
  hyperion: [hyperionHooks, hyperionHook],
}

const loaded = new Map<ToolName, Tool>()

/** The names and aliases of the commands that the server may run. */
export async function servedCommands(name: ToolName): Promise<string[]> {
  const { commands } = await loadTool(name)
  return commands.flatMap((each) => (each.served ? [each.name, ...(each.aliases ?? [])] : []))
}

/** A tool with its own commands and those that both have. */
export async function loadTool(name: ToolName): Promise<Tool> {
  const known = loaded.get(name)
  if (known) return known
  const own =
    name === 'hop'
      ? (await import('./hop/index.js')).hop
      : (await import('./hyperion/index.js')).hyperion
  const commands: Command[] = [...own.commands]
  const tool = { ...own, commands }
  commands.push(
    ...AGENT_COMMANDS[name],
    mcpCommand(tool),
    ...completionCommands(tool),
    helpCommand(tool),
  )
  loaded.set(name, tool)
  return tool
}
