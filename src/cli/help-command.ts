// Help for a terminal of 80 columns, laid out by yargs.
import type { Argv } from 'yargs'
import { type Command, defineCommand, type Outcome, type Tool } from './command.js'
import { groupsOf, optionsOf, paragraphsOf, positionalLabel, synopsisOf } from './outline.js'
import { findCommand, quietYargs } from './parse.js'

const NO_BREAK_SPACE = '\u00a0'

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
  const help = await (command ? commandHelp(tool, command) : toolHelp(tool))
  return { data: { help }, lines: [help] }
}

async function toolHelp(tool: Tool): Promise<string> {
  const git = `git ${tool.name}`
  const pages = [`usage: ${git} COMMAND [--json] [ARGUMENT…]`, `${tool.summary}.`]
  // yargs has one list of commands, so each group is laid out alone, with names of one width.
  for (const [title, commands] of groupsOf(tool)) {
    const page = helpPage()
      .usage('')
      .updateStrings({ 'Commands:': `${title}:` })
    for (const { name, summary } of commands) page.command(name.padEnd(10), summary)
    pages.push((await page.getHelp()).trim())
  }
  const more = `'${git} help COMMAND' explains one command; '${git} --help' opens the manual.`
  return [...pages, await helpPage().usage(more).getHelp()].join('\n\n')
}

async function commandHelp(tool: Tool, command: Command): Promise<string> {
  const synopsis = synopsisOf(tool, command).map((part) => part.replaceAll(' ', NO_BREAK_SPACE))
  const page = helpPage().usage(
    [`usage: ${synopsis.join(' ')}`, ...paragraphsOf(command)].join('\n\n'),
  )
  for (const [name, positional] of Object.entries(command.positionals ?? {})) {
    page.positional(positionalLabel(name, positional), { describe: positional.describe })
  }
  for (const [name, option] of Object.entries(optionsOf(command))) {
    const { type, alias, describe, default: preset } = option
    const stated = type === 'boolean' ? {} : { default: preset as unknown }
    page.option(preset === true ? `no-${name}` : name, { alias, describe, ...stated })
  }
  // Examples are not wrapped, so that they can be pasted into a shell.
  const examples = command.examples.map(([line, meaning]) => `  # ${meaning}\n  ${line}`)
  const text = (await page.getHelp()).replaceAll(NO_BREAK_SPACE, ' ')
  return examples.length > 0 ? `${text}\n\nExamples:\n${examples.join('\n\n')}` : text
}

function helpPage(): Argv {
  return quietYargs().scriptName('').wrap(80)
}
