import { begin, isQuickStart } from '../../../hop/commands/begin.js'
import { defineCommand } from '../../command.js'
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
  summary: 'Store a prompt, and print a workspace to work on it in',
  description:
    'Sets Hop up if need be. The workspace is a detached worktree of the newest accepted state, ' +
    'without your uncommitted edits. With --session, a later prompt checkpoints the unfinished ' +
    'attempt and goes on in its workspace; after a landing it starts a new one.',
  positionals: promptPositional,
  options: { ...promptOptions, ...ontoOption },
  served: (_, context) => isQuickStart(context),
  examples: [
    ['cd "$(git hop begin \'add retries to the client\')"', 'Start a task and go to its workspace'],
    ['git hop begin --agent claude --session s1 --stdin <prompt.txt', 'A prompt of a session'],
  ],
  async run(args, context) {
    const { agent, session, onto, json } = args
    const prompt = await promptText(args, context)
    const onOutput = liveOutput(context, json)
    const begun = await begin(context, { prompt, agent, session, onto, onOutput })
    return startedOutcome(begun, context, syncNotes(begun.sync))
  },
})
