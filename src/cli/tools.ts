import { lazy } from '../system/lazy.js'
import type { Command, Tool, ToolName } from './command.js'
import { completionCommands } from './completion-command.js'
import { helpCommand } from './help-command.js'
import { mcpCommand } from './mcp-command.js'

const TOOLS = {
  hop: lazy(async () => assemble('hop', await import('./hop/index.js'))),
  hyperion: lazy(async () => assemble('hyperion', await import('./hyperion/index.js'))),
}

export function loadTool(name: ToolName): Promise<Tool> {
  return TOOLS[name]()
}

/** The names and aliases of the commands that the server may run. */
export async function servedCommands(name: ToolName): Promise<string[]> {
  const { commands } = await loadTool(name)
  return commands.flatMap((each) => (each.served ? [each.name, ...(each.aliases ?? [])] : []))
}

/** Adds the commands that both tools have, which describe the tool itself, to its last group. */
function assemble(
  name: ToolName,
  { summary, groups }: { summary: string; groups: Record<string, Command[]> },
): Tool {
  const tool: Tool = { name, summary, groups, commands: [] }
  const lists = Object.values(groups)
  lists.at(-1)!.push(mcpCommand(tool), ...completionCommands(tool), helpCommand(tool))
  tool.commands = lists.flat()
  return tool
}
