import { CallerNeeded } from '../system/errors.js'
import type { Context, Tool, ToolName } from './command.js'
import { printError, printOutcome } from './output.js'
import { findCommand, parseArguments } from './parse.js'

export async function loadTool(name: ToolName): Promise<Tool> {
  return name === 'hop'
    ? (await import('./hop/index.js')).hop
    : (await import('./hyperion/index.js')).hyperion
}

/** Runs one command line, here or in the server alike, and returns its exit code. */
export async function runCommandLine(
  name: ToolName,
  argv: string[],
  context: Context,
): Promise<number> {
  const ownWords = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv
  const json = ownWords.includes('--json')
  try {
    const tool = await loadTool(name)
    const position = argv.findIndex((word) => word !== '--json')
    const command = findCommand(tool, argv[position] ?? 'help')
    const args = await parseArguments(tool, command, argv.toSpliced(position, 1))
    return await printOutcome(await command.run(args, context), json, context)
  } catch (error) {
    if (error instanceof CallerNeeded) throw error
    return printError(error, json, context)
  }
}
