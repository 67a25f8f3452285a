// What the man pages and docs/cli.md both say, beyond a command's help.
import type { Command, Option } from '../../src/cli/command.js'
import { flagsOf, positionalLabel, type Row, valueLabel } from '../../src/cli/outline.js'

export const ENVIRONMENT: Row[] = [
  ['HOP_SERVER', "'off' runs each command in its own process, without the resident server"],
  ['HOP_BACKEND', "'nodegit' or 'git' chooses what reads and writes Git's objects"],
  ['HOP_TRACE', 'If set, an error comes with its stack trace'],
  ['NO_COLOR', 'If set, output has no colour'],
  ['GIT_PAGER', 'The pager for long output; core.pager and PAGER count too, as they do for Git'],
]

export const CONVENTIONS =
  'Results go to standard output and everything else to standard error. With --json, a command ' +
  'prints one object: {"ok":true,"data":…} or {"ok":false,"error":{"code","message","next"},' +
  '"data":…}, where next is what to do about it. Ids can be shortened to any unique prefix.'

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
    const stated = option.type !== 'boolean' && option.default !== undefined
    return [
      flagsOf(name, option).join(', ') + valueLabel(name, option),
      option.describe + (stated ? ` (default: ${String(option.default)})` : ''),
    ]
  })
}
