// Every command passes through here, so this takes only the parser from yargs. The rest of yargs,
// which lays out the help, is ten times slower to load.
import { Parser } from 'yargs/helpers'
import { UsageError } from '../system/errors.js'
import type { Command, Option, Tool } from './command.js'
import { closest } from './help/closest.js'
import { flag, flagsOf, listed, optionsOf, synopsisOf } from './help/outline.js'

type Parsed = Parameters<Command['run']>[0]
type Values = Record<string, unknown>

/** Put before a word, it keeps the parser from taking that for options. No argument can hold it. */
const AS_TEXT = '\0'

export function commandNamed(tool: Tool, name: string | undefined): Command | undefined {
  return tool.commands.find((each) => each.name === name || each.aliases?.includes(name ?? ''))
}

export function findCommand(tool: Tool, name: string): Command {
  const command = commandNamed(tool, name)
  if (command) return command
  const names = listed(tool).flatMap((each) => [each.name, ...(each.aliases ?? [])])
  const message = `'${name}' is not a git ${tool.name} command`
  throw usageError(message, `git ${tool.name} -h`, closest(name, names))
}

/** Reads the words that follow a command's name. */
export function parseArguments(tool: Tool, command: Command, words: string[]): Parsed | 'help' {
  const refuse = refuser(tool, command)
  const options = optionsOf(command)
  const { argv, error } = Parser.detailed(clarified(words, options), parserSettings(options))
  const { _: positionals, '--': rest = [], help, ...values } = argv
  if (help) return 'help'

  for (const name of Object.keys(values)) {
    if (Object.hasOwn(options, name)) continue
    const flags = Object.keys(options).map(flag)
    refuse(`unknown option '${flag(name)}'`, closest(flag(name), flags))
  }
  if (error) {
    const [cause, name = ''] = error.message.split(': ')
    refuse(`'${flag(name)}' ${cause?.includes('unexpected') ? 'takes no' : 'needs a'} value`)
  }
  settleOptions(tool, command, values)

  const given = positionals.map((word) => String(word).replace(AS_TEXT, ''))
  for (const [name, { required, variadic, choices }] of Object.entries(command.positionals ?? {})) {
    const taken = given.splice(0, variadic ? given.length : 1)
    if (required && taken.length === 0)
      throw misshapen(tool, command, `${name.toUpperCase()} is missing`)
    const stray = choices && taken.find((word) => !choices.includes(word))
    if (choices && stray !== undefined) {
      refuse(`'${stray}' is not one of ${choices.join(', ')}`, closest(stray, choices))
    }
    values[name] = variadic ? taken : taken[0]
  }
  const [extra] = command.rest ? given : [...given, ...rest]
  if (extra !== undefined) throw misshapen(tool, command, `unexpected argument '${extra}'`)
  return { ...values, rest } as Parsed
}

/** Checks the options among `values`, and fills in their defaults. */
export function settleOptions(tool: Tool, command: Command, values: Values): Values {
  const options = Object.entries(optionsOf(command))
  for (const [name, option] of options) {
    const fault = faultOf(option, values[name], values)
    if (fault) refuser(tool, command)(`'${flag(name)}' ${fault}`)
  }
  for (const [name, option] of options) values[name] ??= option.default
  return values
}

/** The parser would see a row of switches in `-mLABEL`, and in a prompt such as `- add tests`. */
function clarified(words: string[], options: Record<string, Option>): string[] {
  const valued = Object.entries(options).flatMap(([name, option]) =>
    option.type === 'boolean' ? [] : flagsOf(name, option),
  )
  const end = words.includes('--') ? words.indexOf('--') : words.length
  return words.flatMap((word, at) => {
    if (at >= end || valued.includes(words[at - 1] ?? '')) return word
    if (word.length > 2 && valued.includes(word.slice(0, 2)))
      return [word.slice(0, 2), word.slice(2)]
    return /^-[^=\s]*\s/.test(word) ? AS_TEXT + word : word
  })
}

function parserSettings(options: Record<string, Option>): Parser.Options {
  const entries = Object.entries(options)
  const named = (test: (option: Option) => unknown): string[] =>
    entries.filter(([, option]) => test(option)).map(([name]) => name)
  return {
    alias: Object.fromEntries(
      entries.flatMap(([name, { alias }]) => (alias ? [[name, [alias].flat()]] : [])),
    ),
    boolean: named(({ type }) => type === 'boolean'),
    string: named(({ type }) => type === 'string'),
    number: named(({ type }) => type === 'number'),
    array: named(({ array }) => array),
    // As in Git, the next word is the value even if it starts with a dash.
    narg: Object.fromEntries(entries.map(([name, { type }]) => [name, type === 'boolean' ? 0 : 1])),
    configuration: {
      'boolean-negation': !entries.some(([name]) => name.startsWith('no-')),
      'camel-case-expansion': false,
      'dot-notation': false,
      'greedy-arrays': false,
      'nargs-eats-options': true,
      'parse-numbers': false,
      'parse-positional-numbers': false,
      'populate--': true,
      'strip-aliased': true,
    },
  }
}

/** What is wrong with an option's value, if anything. */
function faultOf(option: Option, value: unknown, all: Values): string | undefined {
  if (value === undefined) return option.demandOption ? 'is missing' : undefined
  if (Array.isArray(value) && !option.array) return 'is given twice'
  for (const each of [value].flat()) {
    if (option.type === 'number' && !Number.isFinite(each)) return 'needs a number'
    if (option.type === 'string' && typeof each !== 'string') return 'needs a value'
    if (option.choices && !option.choices.includes(each as string)) {
      return `is '${String(each)}', but must be one of ${option.choices.join(', ')}`
    }
  }
  const rival = [option.conflicts ?? []].flat().find((name) => all[name] !== undefined)
  return rival && `cannot be used with '${flag(rival)}'`
}

function refuser(tool: Tool, command: Command): (message: string, meant?: string) => never {
  return (message, meant) => {
    throw usageError(message, `git ${tool.name} ${command.name} -h`, meant)
  }
}

/** Most often a `--` or a pair of quotes was left out, which the synopsis shows at a glance. */
function misshapen(tool: Tool, command: Command, message: string): UsageError {
  return new UsageError('usage', message, {
    next: `the form is '${synopsisOf(tool, command).join(' ')}'`,
  })
}

function usageError(message: string, help: string, meant?: string): UsageError {
  const next = meant ? `did you mean '${meant}'? See '${help}'` : `see '${help}'`
  return new UsageError('usage', message, { next })
}
