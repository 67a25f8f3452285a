// Help for a terminal of 80 columns, laid out by yargs.
import yargs, { type Argv } from 'yargs'
import type { Command, Tool } from '../command.js'
import { groupsOf, optionsOf, paragraphsOf, positionalLabel, synopsisOf } from './outline.js'

const NO_BREAK_SPACE = '\u00a0'

export async function toolHelp(tool: Tool): Promise<string> {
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

export async function commandHelp(tool: Tool, command: Command): Promise<string> {
  const synopsis = synopsisOf(tool, command).map((part) => part.replaceAll(' ', NO_BREAK_SPACE))
  const page = helpPage().usage(
    [`usage: ${synopsis.join(' ')}`, ...paragraphsOf(command)].join('\n\n'),
  )
  for (const [name, positional] of Object.entries(command.positionals ?? {})) {
    page.positional(positionalLabel(name, positional), { describe: positional.describe })
  }
  for (const [name, { type, alias, describe, default: preset }] of Object.entries(
    optionsOf(command),
  )) {
    const stated = type === 'boolean' ? {} : { default: preset as unknown }
    page.option(preset === true ? `no-${name}` : name, { alias, describe, ...stated })
  }
  // Examples are not wrapped, so that they can be pasted into a shell.
  const examples = command.examples.map(([line, meaning]) => `  # ${meaning}\n  ${line}`)
  const text = (await page.getHelp()).replaceAll(NO_BREAK_SPACE, ' ')
  return examples.length > 0 ? `${text}\n\nExamples:\n${examples.join('\n\n')}` : text
}

function helpPage(): Argv {
  return yargs().detectLocale(false).help(false).version(false).scriptName('').wrap(80)
}
