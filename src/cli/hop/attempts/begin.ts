import { basename } from 'node:path'
import type { Started } from '../../../hop/attempts/start.js'
import { begin, isQuickStart } from '../../../hop/commands/begin.js'
import { whileMayPrompt } from '../../../system/command-scope.js'
import { UsageError } from '../../../system/errors.js'
import { shellWord } from '../../../system/shell-word.js'
import { type Context, defineCommand, type Outcome } from '../../command.js'
import { formatNote } from '../../text.js'
import {
  liveOutput,
  ontoOption,
  promptOptions,
  promptPositional,
  promptText,
  startedOutcome,
} from '../attempt-arguments.js'
import { syncNotes } from '../notes.js'

export const beginCommand = defineCommand({
  name: 'begin',
  summary: 'Store a prompt, and print a workspace to work on it in, or start an agent there',
  description:
    'Sets Hop up if need be. The workspace is a detached worktree of the newest accepted state, ' +
    'without your uncommitted edits. With --session, a later prompt checkpoints the unfinished ' +
    'attempt and goes on in its workspace; after a landing it starts a new one. ' +
    'A COMMAND runs in the workspace, on your terminal, and its work is saved when it exits. ' +
    "It gets the prompt in place of a word '{prompt}'; claude, codex, gemini and opencode also get " +
    "it when they have no arguments. 'begin' then exits with the command's status.",
  positionals: promptPositional,
  options: {
    name: {
      type: 'string',
      describe: 'What to call the attempt; by default, a name made from the prompt',
    },
    ...promptOptions,
    ...ontoOption,
  },
  rest: 'COMMAND…',
  served: ({ rest }, context) => rest.length === 0 && isQuickStart(context),
  examples: [
    ["git hop begin 'add retries to the client' -- claude", 'Start Claude Code on a task'],
    ['cd "$(git hop begin \'add retries to the client\')"', 'Start a task and go to its workspace'],
    ['git hop begin --agent claude --session s1 --stdin <prompt.txt', 'A prompt of a session'],
  ],
  async run(args, context) {
    const { name, session, onto, json, stdin, rest: command } = args
    const program = command[0] === undefined ? undefined : basename(command[0])
    if (program !== undefined) refuseBadCommand(program, args)
    const hasPrompt = !program || stdin || args.prompt !== undefined
    const prompt = hasPrompt ? await promptText(args, context) : `A session of ${program}`
    const begun = await begin(context, {
      prompt,
      name,
      nameFrom: hasPrompt ? undefined : program,
      agent: args.agent ?? program,
      session,
      onto,
      onOutput: liveOutput(context, json),
    })
    const outcome = startedOutcome(begun, context, syncNotes(begun.sync))
    if (!program) return outcome
    for (const note of outcome.notes ?? []) context.stderr(formatNote(note))
    return runAgent(context, begun, command, args.prompt)
  },
})

function refuseBadCommand(program: string, args: { json: boolean; stdin?: boolean }): void {
  const next = "the form is 'git hop begin [PROMPT] -- COMMAND'"
  if (program === '') throw new UsageError('usage', 'the command is empty', { next })
  if (!args.json && !args.stdin) return
  const message = `'${args.json ? '--json' : '--stdin'}' cannot be used with a command, which gets the terminal`
  throw new UsageError('usage', message, {
    next: `${next}; for an agent without one, see 'git hop run'`,
  })
}

async function runAgent(
  context: Context,
  begun: Started,
  command: string[],
  prompt: string | undefined,
): Promise<Outcome> {
  const { runSession, withPrompt } = await import('../../../agents/workspace-session.js')
  const argv = withPrompt(command, prompt)
  const warn = (warning: string): void => context.stderr(formatNote(warning))
  const ended = await whileMayPrompt(() => runSession(context, begun, argv, warn))
  const { attempt, hasUnlandedWork, exitCode } = ended
  const name = shellWord(attempt.name)
  const note = hasUnlandedWork
    ? `the work in '${attempt.name}' is saved, and has not landed: see 'git hop diff ${name}', then 'git hop land ${name} --summary SUMMARY'`
    : `'${attempt.name}' is ${attempt.status}`
  return { data: ended, notes: [note], exitCode }
}
