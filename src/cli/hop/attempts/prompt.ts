import { isQuickStart } from '../../../hop/commands/begin.js'
import { prompt } from '../../../hop/commands/prompt.js'
import { openProject } from '../../../hop/open-project.js'
import { defineCommand } from '../../command.js'
import {
  liveOutput,
  promptOptions,
  promptPositional,
  promptText,
  startedOutcome,
} from '../attempt-arguments.js'

export const promptCommand = defineCommand({
  name: 'prompt',
  summary: 'Follow up on an attempt, or start a rival from one of its states',
  description:
    "A follow-up checkpoints the attempt's workspace and goes on there. With --new-attempt, or " +
    'if the attempt has ended, a new attempt at the same task gets a workspace of its own.',
  positionals: promptPositional,
  options: {
    from: { type: 'string', describe: "The state to go on from; by default, this workspace's" },
    'new-attempt': { type: 'boolean', describe: 'Start a rival attempt from exactly that state' },
    ...promptOptions,
  },
  served: (_, context) => isQuickStart(context),
  examples: [
    ["git hop prompt --from P_3f9a 'also retry on 503'", 'A follow-up'],
    ["git hop prompt --from C_77b0 --new-attempt 'try a queue'", 'A rival from a checkpoint'],
  ],
  async run(args, context) {
    const { from, agent, session, 'new-attempt': newAttempt, json } = args
    const text = await promptText(args, context)
    const onOutput = liveOutput(context, json)
    const options = { from, agent, session, prompt: text, newAttempt, onOutput }
    return startedOutcome(await prompt(await openProject(context), options), context)
  },
})
