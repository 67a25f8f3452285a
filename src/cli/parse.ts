import { UsageError } from '../system/errors.js'
import type { Command, Tool } from './command.js'

type Parsed = Parameters<Command['run']>[0]

export function findCommand(tool: Tool, name: string): Command {
  const command = tool.commands.find((each) => each.name === name || each.aliases?.includes(name))
  if (command) return command
  throw usageError(`'${name}' is not a git ${tool.name} command`, `git ${tool.name} -h`)
}

/** Reads the words that follow a command's name. */
export async function parseArguments(
  tool: Tool,
  command: Command,
  words: string[],
): Promise<Parsed> {
  const help = `git ${tool.name} ${command.name} -h`
  const { default: yargs } = await import('yargs')
  const parsed = yargs()
    .parserConfiguration({
      'populate--': true,
      'parse-numbers': false,
      'parse-positional-numbers': false,
      'dot-notation': false,
      'greedy-arrays': false,
    })
    .detectLocale(false)
    .help(false)
    .version(false)
    .options({ ...command.options, json: { type: 'boolean', default: false } })
    .strictOptions()
    .fail((message) => {
      throw usageError(
        message.replace(/^./, (first) => first.toLowerCase()),
        help,
      )
    })
    .parseSync(words)

  const given = parsed._.map(String)
  const values: Record<string, unknown> = { ...parsed, rest: parsed['--'] ?? [] }
  for (const [name, { array, type }] of Object.entries(command.options ?? {})) {
    if (!array && Array.isArray(values[name])) throw usageError(`'--${name}' is given twice`, help)
    if (type === 'number' && Number.isNaN(values[name])) {
      throw usageError(`'--${name}' needs a number`, help)
    }
  }
  for (const [name, { required, variadic, choices }] of Object.entries(command.positionals ?? {})) {
    const taken = given.splice(0, variadic ? given.length : 1)
    if (required && taken.length === 0) throw usageError(`${name.toUpperCase()} is missing`, help)
    if (choices && taken.some((word) => !choices.includes(word))) {
      throw usageError(`'${taken.join(' ')}' is not one of ${choices.join(', ')}`, help)
    }
    values[name] = variadic ? taken : taken[0]
  }
  const [extra] = command.rest ? given : [...given, ...(values.rest as string[])]
  if (extra !== undefined) throw usageError(`unexpected argument '${extra}'`, help)
  return values as Parsed
}

function usageError(message: string, help: string): UsageError {
  return new UsageError('usage', message, { next: `see '${help}'` })
}
