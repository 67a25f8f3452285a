import {
  type Arguments,
  type Command,
  type Context,
  type Outcome,
  type ToolName,
  withoutStreams,
} from '../../command.js'
import { parseArguments } from '../../parse.js'
import type { Effect, Preview } from '../../report/parts.js'

/** A command with the words that follow its name. */
export interface Call {
  tool: ToolName
  command: Command
  words: string[]
}

/** What an action would do, and the call that does it. */
export interface Plan extends Omit<Preview, 'command'> {
  call: Call
  /** What must also be the same when it runs, though the preview does not show it. */
  basis?: unknown
}

/** Runs a command as the command line would, but with no terminal. */
export function runQuietly(context: Context, { tool, command, words }: Call): Promise<Outcome> {
  const args = parseArguments(
    { name: tool, summary: '', commands: [command], groups: {} },
    command,
    words,
  )
  return command.run(args as Arguments, withoutStreams(context))
}

export function effects(...all: (Effect | '' | false | undefined)[]): Effect[] {
  return all.filter((each) => !!each)
}
