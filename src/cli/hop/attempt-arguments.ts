// What the commands of an attempt have in common.
import { LIMITS } from '../../hop/attempts/user-text.js'
import type { Started } from '../../hop/attempts/start.js'
import type { OutputListener } from '../../hop/workspaces/provision/captured-run.js'
import { UsageError } from '../../system/errors.js'
import { decodeText } from '../../system/text-encoding.js'
import type { Context, Outcome } from '../command.js'
import { safeBlock, safeOnTerminal } from '../text.js'

export const statePositional = {
  state: {
    describe: "The attempt's name or id, or any of its states; by default, this workspace's",
  },
} as const

export const promptPositional = { prompt: { describe: 'What the agent is asked to do' } } as const

export const promptOptions = {
  agent: { type: 'string', describe: "The agent's name, for the record" },
  session: { type: 'string', describe: 'Later prompts of this session go on with its attempt' },
  stdin: { type: 'boolean', describe: 'Read the prompt from standard input' },
} as const

export const ontoOption = {
  onto: { type: 'string', describe: "The branch to land on; by default, your checkout's" },
} as const

/** Shows the output of a check or a set-up command on stderr as it comes, except with `--json`. */
export function liveOutput(context: Context, json: boolean): OutputListener | undefined {
  return json ? undefined : (text) => context.stderr(safeBlock(text.replace(/\r\n?/g, '\n')))
}

export async function promptText(
  { prompt, stdin }: { prompt?: string; stdin?: boolean },
  context: Context,
): Promise<string> {
  const hasOneSource = stdin ? prompt === undefined : prompt !== undefined
  if (!hasOneSource) {
    const message = stdin ? 'there are two prompts' : 'the prompt is missing'
    throw new UsageError('usage', message, {
      next: 'give it as one quoted argument, or on standard input with --stdin',
    })
  }
  return prompt ?? decodeText(await context.stdin(LIMITS.prompt))
}

export function startedOutcome(data: Started, context: Context, notes: string[] = []): Outcome {
  const { prompt, attempt, workspace } = data
  const stored = `stored the prompt as ${prompt.id}, in the attempt '${attempt.name}'`
  const lines = [safeOnTerminal(workspace, context)]
  return { data, lines, notes: [stored, ...data.notes, ...notes] }
}
