import { type Command, defineCommand, type Outcome, type Tool } from './command.js'
import { findCommand } from './parse.js'

export function helpCommand(tool: Tool): Command {
  return defineCommand({
    name: 'help',
    summary: 'List the commands, or explain one',
    positionals: { command: { describe: 'The command to explain' } },
    examples: [[`git ${tool.name} help status`, `The same as 'git ${tool.name} status -h'`]],
    run: ({ command }) =>
      showHelp(tool, command === undefined ? undefined : findCommand(tool, command)),
  })
}

export async function showHelp(tool: Tool, command?: Command): Promise<Outcome> {
  const { commandHelp, toolHelp } = await import('./help/terminal.js')
  const help = await (command ? commandHelp(tool, command) : toolHelp(tool))
  return { data: { help }, lines: [help] }
}
