import { withScope } from '../system/command-scope.js'
import { packageVersion } from '../system/package.js'
import type { Command, Context, Outcome, Tool, ToolName } from './command.js'
import { showHelp } from './help-command.js'
import { printError, printOutcome } from './output.js'
import { findCommand, parseArguments } from './parse.js'
import { withProgress } from './progress.js'
import { remark } from './text.js'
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
    return printError(error, json, context)
  }
}

/** The command that these words name, if the server may run it. Throws if they are not valid. */
export async function findServedCommand(
  name: ToolName,
  argv: string[],
  context: Context,
): Promise<Command | undefined> {
  const tool = await loadTool(name)
  const position = commandPosition(argv)
  const command = findCommand(tool, argv[position] ?? '')
  if (typeof command.served !== 'function') return command.served && command
  const args = parseArguments(tool, command, argv.toSpliced(position, 1))
  return args !== 'help' && (await command.served(args, context)) ? command : undefined
}

function commandPosition(argv: string[]): number {
  return argv.findIndex((word) => word !== '--json')
}

async function dispatch(tool: Tool, argv: string[], context: Context): Promise<Outcome> {
  const position = commandPosition(argv)
  const word = argv[position]
  if (word === undefined) return { ...(await showHelp(tool)), exitCode: 2 }
  if (word === '--version' || word === '-v') {
    const version = packageVersion()
    return { data: { version }, lines: [`git-${tool.name} version ${version}`] }
  }
  const command = findCommand(tool, word === '-h' || word === '--help' ? 'help' : word)
  const args = parseArguments(tool, command, argv.toSpliced(position, 1))
  if (args === 'help') return showHelp(tool, command)
  const run = (shown: Context): Promise<Outcome> =>
    withScope({ tell: (text) => shown.stderr(remark(text)) }, () => command.run(args, shown))
  return command.interactive ? run(context) : withProgress(command.name, context, run)
}
