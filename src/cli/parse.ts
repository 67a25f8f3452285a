// Turns the words of a command line into a command and its arguments. yargs checks the options.
import yargs, { type Argv } from 'yargs'
import { UsageError } from '../system/errors.js'
import type { Arguments, Command, Option, Tool } from './command.js'
import { flag, flagsOf, optionsOf, synopsisOf, visible } from './outline.js'

type Values = Record<string, unknown>

/** A prefix that keeps yargs from reading a word as options. No real argument can hold a NUL. */
const AS_TEXT = '\0'

/** yargs' messages, in the style of our other errors. */
const MESSAGES = {
  'Unknown argument: %s': { one: "unknown option '%s'", other: 'unknown options: %s' },
  'Missing required argument: %s': { one: "'--%s' is missing", other: 'options are missing: %s' },
  'Not enough arguments following: %s': "option '%s' needs a value",
  'Argument unexpected for: %s': "option '%s' takes no value",
  'Arguments %s and %s are mutually exclusive': "'--%s' cannot be used with '--%s'",
  'Invalid values:': 'invalid value:',
  'Argument: %s, Given: %s, Choices: %s': "'--%s' is %s, but must be one of %s",
  'Did you mean %s?': "did you mean '%s'?",
}

/** Making a parser takes longer than using it, and the server uses each many times. */
const parsers = new WeakMap<Command, Argv>()

/** A yargs that never prints or exits, and does not depend on this process's directory or locale. */
export function quietYargs(): Argv {
  return yargs([], '/')
    .updateStrings(MESSAGES as Values as Record<string, string>)
    .help(false)
    .version(false)
    .exitProcess(false)
}

export function commandNamed(tool: Tool, name: string | undefined): Command | undefined {
  return tool.commands.find((each) => each.name === name || each.aliases?.includes(name ?? ''))
}

export function findCommand(tool: Tool, name: string): Command {
  const command = commandNamed(tool, name)
  if (command) return command
  let next = `see 'git ${tool.name} -h'`
  const recommender = quietYargs()
    .recommendCommands()
    .fail((suggestion) => (next = `${suggestion} See 'git ${tool.name} -h'`))
  const names = visible(tool.commands).flatMap((each) => [each.name, ...(each.aliases ?? [])])
  // The first letter must be right: yargs allows three wrong ones, and so 'redo' for 'undo'.
  for (const each of names) if (each[0] === name[0]) recommender.command(each, false)
  if (!name.startsWith('-')) recommender.parseSync([name])
  throw new UsageError('usage', `'${name}' is not a git ${tool.name} command`, { next })
}

/** Reads the words that follow a command's name. */
export function parseArguments(tool: Tool, command: Command, words: string[]): Arguments | 'help' {
  const options = optionsOf(command)
  // With a callback, yargs prints nothing, even for an option of its own.
  const parsed = parserFor(tool, command).parseSync(disambiguate(words, options), {}, () => {})
  const { _: positionals, '--': rest = [], help, ...values } = parsed as Values
  if (help) return 'help'
  delete values.$0
  for (const [name, value] of Object.entries(values)) {
    const problem = problemYargsAllows(options[name], value)
    if (problem) throw usageError(tool, command, `'${flag(name)}' ${problem}`)
  }

  // Not left to yargs, which parses each positional again as an option, and so can alter a prompt.
  const given = (positionals as unknown[]).map((word) => String(word).replace(AS_TEXT, ''))
  for (const [name, { required, variadic, choices }] of Object.entries(command.positionals ?? {})) {
    const taken = given.splice(0, variadic ? given.length : 1)
    if (choices && taken.some((word) => !choices.includes(word))) {
      throw usageError(tool, command, `'${taken.join(' ')}' is not one of ${choices.join(', ')}`)
    }
    if (required && taken.length === 0) {
      throw usageError(tool, command, `${name.toUpperCase()} is missing`)
    }
    values[name] = variadic ? taken : taken[0]
  }
  const [extra] = command.rest ? given : [...given, ...(rest as string[])]
  if (extra !== undefined) throw usageError(tool, command, `unexpected argument '${extra}'`)
  return { ...values, rest } as Arguments
}

/** Checks options that come by name, as from MCP, and fills in their defaults. */
export function parseNamedOptions(tool: Tool, command: Command, values: Values): Values {
  return parserFor(tool, command).parseSync([], values)
}

function parserFor(tool: Tool, command: Command): Argv {
  const known = parsers.get(command)
  if (known) return known
  const parser = quietYargs()
    .strictOptions()
    .skipValidation('help')
    .fail((message) => {
      // A throw leaves this parser in the middle of a parse, so it cannot be used again.
      parsers.delete(command)
      throw usageError(tool, command, message)
    })
    .parserConfiguration({
      'camel-case-expansion': false,
      'dot-notation': false,
      // As in Git, the word after an option is its value even if it starts with a dash.
      'nargs-eats-options': true,
      'parse-numbers': false,
      'parse-positional-numbers': false,
      'populate--': true,
      'strip-aliased': true,
    })
  for (const [name, option] of Object.entries(optionsOf(command))) {
    parser.option(name, { ...option, nargs: option.type === 'boolean' ? 0 : 1 })
  }
  parsers.set(command, parser)
  return parser
}

/** yargs would see a row of switches in `-mLABEL`, and in a prompt such as `- add tests`. */
function disambiguate(words: string[], options: Record<string, Option>): string[] {
  const flagsWithValue = Object.entries(options).flatMap(([name, option]) =>
    option.type === 'boolean' ? [] : flagsOf(name, option),
  )
  const end = words.includes('--') ? words.indexOf('--') : words.length
  return words.flatMap((word, at) => {
    if (at >= end || flagsWithValue.includes(words[at - 1] ?? '')) return word
    if (word.length > 2 && flagsWithValue.includes(word.slice(0, 2)))
      return [word.slice(0, 2), word.slice(2)]
    return /^-[^=\s]*\s/.test(word) ? AS_TEXT + word : word
  })
}

/** yargs lets through an option of its own, a repeated option, NaN, and `--no-message`. */
function problemYargsAllows(option: Option | undefined, value: unknown): string | undefined {
  if (!option) return 'is not an option'
  if (Array.isArray(value)) return 'is given twice'
  if (option.type === 'number' && !Number.isFinite(value)) return 'needs a number'
  if (option.type === 'string' && value === false) return 'needs a value'
}

/** The synopsis shows at a glance an option's spelling, or a forgotten `--` or pair of quotes. */
function usageError(tool: Tool, command: Command, message: string): UsageError {
  const form = synopsisOf(tool, command).join(' ')
  return new UsageError('usage', message, {
    next: `the form is '${form}'; see 'git ${tool.name} ${command.name} -h'`,
  })
}
