// The tables of arguments in the man pages and docs/cli.md.
import type { Command, Option } from '../../src/cli/command.js'
import { flagsOf, positionalLabel, type Row, valueLabel } from '../../src/cli/help/outline.js'

export function argumentRows({ positionals = {}, options = {} }: Command): Row[] {
  return [
    ...Object.entries(positionals).map(([name, positional]): Row => [
      positionalLabel(name, positional),
      positional.describe,
    ]),
    ...optionRows(options),
  ]
}

export function optionRows(options: Record<string, Option>): Row[] {
  return Object.entries(options).map(([name, option]) => {
    const stated = option.type !== 'boolean' && !option.array && option.default !== undefined
    return [
      flagsOf(name, option).join(', ') + valueLabel(name, option),
      option.describe + (stated ? ` (default: ${String(option.default)})` : ''),
    ]
  })
}
