import yargs from 'yargs'
import type { Command, Tool } from '../command.js'
import {
  argumentRows,
  COMMON_OPTIONS,
  listed,
  optionRows,
  paragraphsOf,
  type Row,
  synopsisOf,
} from './outline.js'

const WIDTH = 80

export async function toolHelp(tool: Tool): Promise<string> {
  const commands = listed(tool).map(({ name, summary }): Row => [name, summary])
  return [
    `usage: git ${tool.name} COMMAND [--json] [ARGUMENT…]`,
    await wrapped(`${tool.summary}.`),
    await table('Commands:', commands),
    await wrapped(
      `'git ${tool.name} help COMMAND' explains one command, with examples; ` +
        `'git ${tool.name} --help' opens the manual.`,
    ),
  ].join('\n\n')
}

export async function commandHelp(tool: Tool, command: Command): Promise<string> {
  const examples = command.examples.map(([line, meaning]) => `  # ${meaning}\n  ${line}`)
  return [
    usage(synopsisOf(tool, command)),
    await wrapped(paragraphsOf(command).join('\n\n')),
    await table('Arguments:', [...argumentRows(command), ...optionRows(COMMON_OPTIONS)]),
    ...(examples.length > 0 ? [`Examples:\n${examples.join('\n\n')}`] : []),
  ].join('\n\n')
}

/** Breaks between the parts, never inside one. */
function usage([name = '', ...parts]: string[]): string {
  const lines = [`usage: ${name}`]
  for (const part of parts) {
    const line = lines.pop() ?? ''
    if (line.length + part.length < WIDTH) lines.push(`${line} ${part}`)
    else lines.push(line, `${' '.repeat(11)}${part}`)
  }
  return lines.join('\n')
}

function layout(): ReturnType<typeof yargs> {
  return yargs().detectLocale(false).help(false).version(false).wrap(WIDTH)
}

async function wrapped(text: string): Promise<string> {
  return (await layout().usage(text).getHelp()).trim()
}

async function table(title: string, rows: Row[]): Promise<string> {
  const text = await layout()
    .example(rows as [string, string][])
    .getHelp()
  return text.trim().replace(/^.*/, title)
}
