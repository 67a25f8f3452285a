import { MAX_RIVALS, type Ran, runRivals } from '../../../hop/commands/run.js'
import { CommandError } from '../../../system/errors.js'
import { type Context, defineCommand } from '../../command.js'
import { coloursFor, formatNote, safeBlock } from '../../text.js'
import { ontoOption, promptOptions, promptPositional, promptText } from '../attempt-arguments.js'
import { nextSteps, sideBySide } from './side-by-side.js'

const MAX_LINE_LENGTH = 4096

export const runRivalsCommand = defineCommand({
  name: 'run',
  summary: 'Give one prompt to an agent in rival attempts, check each, and compare them',
  description:
    'The agents run at once, each in its own workspace. One gets the prompt in place of the word ' +
    '{prompt}, or else on standard input. Nothing is landed. If every agent fails, the exit code ' +
    'is 1; if every check does, 22.',
  positionals: promptPositional,
  options: {
    count: {
      type: 'number',
      alias: 'n',
      default: 1,
      describe: `How many attempts, up to ${MAX_RIVALS}`,
    },
    check: {
      type: 'string',
      describe: 'A shell command to check each result with, as well as hop.check',
    },
    agent: {
      type: 'string',
      describe: "The agent's name, for the record; by default, its program's",
    },
    ...ontoOption,
    stdin: promptOptions.stdin,
  },
  rest: 'AGENT…',
  examples: [
    [
      "git hop run -n 3 --check 'npm test' 'fix the flaky test' -- claude -p --permission-mode acceptEdits",
      'Three tries',
    ],
    [
      "git hop run 'add retries' -- codex exec --sandbox workspace-write {prompt}",
      'An agent that takes an argument',
    ],
  ],
  async run(args, context) {
    const { count, check, agent, onto, rest: command, json } = args
    const prompt = await promptText(args, context)
    const output = labelledOutput(context)
    const onOutput = json ? undefined : output.add
    const options = { prompt, command, count, check, agent, onto, onOutput }
    const c = coloursFor(context)
    try {
      const data = await runRivals(context, options).finally(output.flush)
      const notes = [...notesOf(data), ...nextSteps(data.attempts)]
      return { data, lines: sideBySide(c, data.attempts), notes }
    } catch (error) {
      // When every agent or every check has failed, the attempts are still worth comparing.
      const ran =
        error instanceof CommandError ? (error.data as Partial<Ran> | undefined) : undefined
      if (ran?.attempts && !json) {
        void context.stdout(`${sideBySide(c, ran.attempts).join('\n')}\n`)
        for (const note of notesOf(ran as Ran)) context.stderr(formatNote(note))
      }
      throw error
    }
  },
})

function notesOf({ attempts, notes }: Ran): string[] {
  return [
    ...notes,
    ...attempts.flatMap(({ attempt, error }) => (error ? `${attempt.name}: ${error}` : [])),
  ]
}

/** Prints whole lines, each behind its attempt's number, so that agents' lines do not mix. */
function labelledOutput({ stderr }: Context): {
  add(text: string, at: number): void
  flush(): void
} {
  const unfinished: string[] = []
  const print = (line: string, at: number): void => stderr(`${at + 1} │ ${safeBlock(line)}\n`)
  return {
    add(text, at) {
      const lines = ((unfinished[at] ?? '') + text).split(/\r?\n|\r(?=.)/)
      unfinished[at] = lines.at(-1)!.length < MAX_LINE_LENGTH ? lines.pop()! : ''
      for (const line of lines) print(line, at)
    },
    flush: () => unfinished.forEach((line, at) => line && print(line, at)),
  }
}
