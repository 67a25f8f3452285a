// What there is to say about a command. Help, man pages, docs/cli.md and completion lay it out.
import type { Command, Option, Positional, Tool } from './command.js'

export type Row = readonly [term: string, meaning: string]

export const COMMON_OPTIONS: Record<string, Option> = {
  json: { type: 'boolean', default: false, describe: 'Print one JSON object' },
  help: { type: 'boolean', alias: 'h', describe: "Show the command's help" },
}

export const EXIT_CODES: Row[] = [
  ['0', 'Done'],
  ['1', 'Failure'],
  ['2', 'Wrong usage'],
  ['20', 'Conflict'],
  ['21', 'Lost a race; run the command again'],
  ['22', 'A check failed'],
  ['23', 'Refused for safety'],
  ['24', 'A proof does not hold'],
  ['25', 'The work waits for review'],
]

/** The commands that help and completion show. */
export function visible(commands: readonly Command[]): Command[] {
  return commands.filter(({ hidden }) => !hidden)
}

export function groupsOf({ groups }: Tool): [title: string, commands: Command[]][] {
  return Object.entries(groups).map(([title, commands]) => [title, visible(commands)])
}

export function optionsOf(command: Command): Record<string, Option> {
  return { ...command.options, ...COMMON_OPTIONS }
}

export function flag(name: string): string {
  return `${name.length === 1 ? '-' : '--'}${name}`
}

/** The ways to write an option, short ones first. A switch that starts on is shown turned off. */
export function flagsOf(name: string, option: Option): string[] {
  if (option.default === true) return [`--no-${name}`]
  return [name, option.alias ?? []]
    .flat()
    .sort((a, b) => a.length - b.length)
    .map(flag)
}

export function synopsisOf(tool: Tool, command: Command): string[] {
  const options = Object.entries(command.options ?? {}).map(([name, option]) => {
    const written = flagsOf(name, option)[0] + valueLabel(name, option)
    return option.demandOption ? written : `[${written}]`
  })
  const positionals = Object.entries(command.positionals ?? {}).map(([name, positional]) => {
    const word = positionalLabel(name, positional) + (positional.variadic ? '…' : '')
    return positional.required ? word : `[${word}]`
  })
  const rest = command.rest ? [`[-- ${command.rest}]`] : []
  return [`git ${tool.name} ${command.name}`, ...positionals, ...options, ...rest]
}

export function paragraphsOf({ summary, description, aliases }: Command): string[] {
  const also = aliases?.length ? [`Also called ${aliases.join(', ')}.`] : []
  return [`${summary}.`, ...(description?.split('\n\n') ?? []), ...also]
}

export function positionalLabel(name: string, { choices }: Positional): string {
  return choices?.join('|') ?? name.toUpperCase()
}

/** What follows an option's flag in a synopsis, with its leading space. */
export function valueLabel(name: string, { type, choices }: Option): string {
  if (type === 'boolean') return ''
  return ` ${choices?.join('|') ?? (type === 'number' ? 'N' : name.toUpperCase())}`
}
