// An MCP tool is a command, called with named values in place of words.
import { resolve } from 'node:path'
import type * as Mcp from '../agents/mcp-server.js'
import { withScope } from '../system/command-scope.js'
import { loadNative, packageFile, packageVersion } from '../system/package.js'
import {
  type Command,
  type Context,
  defineCommand,
  type Tool,
  type ToolName,
  withoutStreams,
} from './command.js'
import { paragraphsOf } from './outline.js'
import { failureOf } from './output.js'
import { parseNamedOptions } from './parse.js'

// What is the user's to decide, such as approve, push, capture, discard and gc, is not offered.
const OFFERED: Record<ToolName, { reading: string; writing: string; instructions: string }> = {
  hyperion: {
    reading: 'status diff patch list',
    writing: 'checkpoint rollback redo promote',
    instructions:
      'Call checkpoint before a risky change, and rollback to undo whatever any process did to ' +
      'the working tree since. redo takes a rollback back. rollback with last-turn undoes only ' +
      "an agent's own changes of its last turn. If that fails with turn_end_unknown, show the " +
      'user the files before you pass yes.',
  },
  hop: {
    reading: 'status board history state diff compare why',
    writing: 'begin prompt checkpoint restore refresh check propose land complete cancel',
    instructions:
      'Call begin, and edit files only in the workspace that it returns. Then call check, propose, ' +
      'land and complete, each with that workspace as cwd. After a failure, error.next says what ' +
      "to do; if it concerns the user's own checkout, tell the user and stop. The same goes " +
      'for the codes awaiting_review and cancelled.',
  },
}
// Standard input is the protocol's. Only the user may skip the commit hooks, delete a file for good,
// or stop another's check.
const WITHHELD_OPTIONS = ['stdin', 'verify', 'delete-unsaved', 'check']

export function mcpCommand(tool: Tool): Command {
  const { reading, writing, instructions } = OFFERED[tool.name]
  return defineCommand({
    name: 'mcp',
    summary: 'Serve the commands to an agent over the Model Context Protocol',
    description: `It speaks on standard input and output. Its tools: ${`${writing} ${reading}`.replaceAll(' ', ', ')}.`,
    interactive: true,
    examples: [
      [`claude mcp add ${tool.name} -- git ${tool.name} mcp`, 'Offer them to Claude Code'],
    ],
    async run(_, context) {
      const tools = tool.commands.flatMap((command) => {
        const readOnly = reading.split(' ').includes(command.name)
        if (!readOnly && !writing.split(' ').includes(command.name)) return []
        return { ...asMcpTool(tool, command, context), readOnly }
      })
      const { serveMcp } = loadNative<typeof Mcp>(packageFile('dist', 'lib', 'mcp.cjs'))
      await serveMcp({ name: `git-${tool.name}`, version: packageVersion(), instructions, tools })
      await (await import('../hyperion/open.js')).closeStores()
      return { data: null }
    },
  })
}

function asMcpTool(tool: Tool, command: Command, context: Context): Omit<Mcp.McpTool, 'readOnly'> {
  const parameters: Record<string, Mcp.McpParameter> = {}
  // A variadic positional that is left out is an empty list, as on a command line.
  const emptyLists: Record<string, unknown> = {}
  for (const [name, { variadic, ...rest }] of Object.entries(command.positionals ?? {})) {
    parameters[name] = { ...rest, type: 'string', array: variadic }
    if (variadic) emptyLists[name] = []
  }
  for (const [name, option] of Object.entries(command.options ?? {})) {
    if (WITHHELD_OPTIONS.includes(name)) continue
    parameters[name] = { ...option, required: Boolean(option.demandOption) }
  }
  const restName = command.rest?.startsWith('PATH') ? 'paths' : 'command'
  // What follows `begin` is an interactive agent, which needs a terminal.
  if (command.rest && command.name !== 'begin') {
    const describe = restName === 'paths' ? 'Only these paths' : 'A program and its arguments'
    parameters[restName] = { type: 'string', array: true, describe }
  }
  parameters.cwd = { type: 'string', describe: 'The directory to run in' }

  const call: Mcp.McpTool['call'] = async (given, signal) => {
    const { cwd = '.', [restName]: rest = [], ...values } = given
    try {
      const args = { ...emptyLists, ...parseNamedOptions(tool, command, values), rest, json: true }
      // The standard streams are the protocol's. A check's output is in its evidence.
      const caller = {
        ...withoutStreams(context),
        cwd: resolve(context.cwd, cwd as string),
        longLived: true,
      }
      const { data, notes } = await withScope({ signal }, () => command.run(args as never, caller))
      return { ok: true, data, ...(notes?.length ? { notes } : {}) }
    } catch (error) {
      return failureOf(error)
    }
  }
  return { name: command.name, description: paragraphsOf(command).join('\n\n'), parameters, call }
}
