import { CallerNeeded } from '../system/errors.js'
import { packageVersion } from '../system/package.js'
import type { Context, Outcome, Tool, ToolName } from './command.js'
import { showHelp } from './help-command.js'
import { printError, printOutcome } from './output.js'
import { findCommand, parseArguments } from './parse.js'
import { withProgress } from './progress.js'
import { loadTool } from './tools.js'

export { loadTool }

/** Runs one command line, here or in the server alike, and returns its exit code. */
export async function runCommandLine(
  name: ToolName,
  argv: string[],
  context: Context,
): Promise<number> {
  const ownWords = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv
  const json = ownWords.includes('--json')
  try {
    const outcome = await dispatch(await loadTool(name), argv, context)
    return await printOutcome(outcome, json, context, name)
  } catch (error) {
    if (error instanceof CallerNeeded) throw error
    return printError(error, json, context)
  }
}

async function dispatch(tool: Tool, argv: string[], context: Context): Promise<Outcome> {
  const position = argv.findIndex((word) => word !== '--json')
  const word = argv[position]
  if (word === undefined) return { ...(await showHelp(tool)), exitCode: 2 }
  if (word === '--version' || word === '-v') {
    const version = packageVersion()
    return { data: { version }, lines: [`git-${tool.name} version ${version}`] }
  }
  const command = findCommand(tool, word === '-h' || word === '--help' ? 'help' : word)
  const args = parseArguments(tool, command, argv.toSpliced(position, 1))
  if (args === 'help') return showHelp(tool, command)
  if (command.interactive) return command.run(args, context)
  return withProgress(command.name, context, (shown) => command.run(args, shown))
}
