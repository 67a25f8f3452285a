import type { Command, Tool, ToolName } from './command.js'
import { completionCommands } from './completion-command.js'
import { helpCommand } from './help-command.js'

const loaded = new Map<ToolName, Tool>()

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
  commands.push(...completionCommands(tool), helpCommand(tool))
  loaded.set(name, tool)
  return tool
}
