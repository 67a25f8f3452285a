import { withScope } from '../system/command-scope.js'
import { packageVersion } from '../system/package.js'
import type { Command, Context, Outcome, Tool, ToolName } from './command.js'
import { showHelp } from './help-command.js'
import { printError, printOutcome } from './output.js'
import { findCommand, parseArguments } from './parse.js'
import { withProgress } from './progress.js'
import { formatNote } from './text.js'
import { loadTool } from './tools.js'

/** Runs one command line, in the caller's process or in the server, and returns its exit code. */
export async function runCommandLine(
  name: ToolName,
  argv: string[],
  context: Context,
): Promise<number> {
  const json = wantsJson(argv)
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
  const [word = '', words] = splitOffCommand(argv)
  const command = findCommand(tool, word)
  if (typeof command.served !== 'function') return command.served && command
  const args = parseArguments(tool, command, words)
  return args !== 'help' && (await command.served(args, context)) ? command : undefined
}

/** Whether `--json` was given. It parses nothing, so a wrong usage can be reported as JSON too. */
export function wantsJson(argv: string[]): boolean {
  return argv.find((word) => word === '--json' || word === '--') === '--json'
}

/** `--json` may come before the command's name. */
function splitOffCommand(argv: string[]): [name: string | undefined, words: string[]] {
  const position = argv.findIndex((word) => word !== '--json')
  return [argv[position], argv.toSpliced(position, 1)]
}

async function dispatch(tool: Tool, argv: string[], context: Context): Promise<Outcome> {
  const [word, words] = splitOffCommand(argv)
  if (word === undefined) return { ...(await showHelp(tool)), exitCode: 2 }
  if (word === '--version' || word === '-v') {
    const version = packageVersion()
    return { data: { version }, lines: [`git-${tool.name} version ${version}`] }
  }
  const command = findCommand(tool, word === '-h' || word === '--help' ? 'help' : word)
  const args = parseArguments(tool, command, words)
  if (args === 'help') return showHelp(tool, command)
  const run = (shown: Context): Promise<Outcome> =>
    withScope({ tell: (text) => shown.stderr(formatNote(text)) }, () => command.run(args, shown))
  return command.interactive ? run(context) : withProgress(command.name, context, run)
}
