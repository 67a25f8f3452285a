import { AGENT_NAMES } from '../../agents/agents.js'
import { MAX_PAYLOAD_BYTES } from '../../agents/payload.js'
import { answerTurnHook } from '../../agents/turn-hook.js'
import { defineCommand } from '../command.js'

export const hookCommand = defineCommand({
  name: 'hook',
  summary: "Record an event of an agent's turn",
  hidden: true,
  options: {
    agent: { type: 'string', choices: AGENT_NAMES, demandOption: true, describe: 'Who is calling' },
    steps: { type: 'boolean', describe: 'The hooks around tool calls are installed too' },
  },
  served: true,
  // The same event on the same files takes no second checkpoint.
  repeatable: true,
  examples: [],
  async run({ agent, steps }, context) {
    const { output, exitCode, warning } = await answerTurnHook(context, agent, {
      watch: context.longLived,
      expectsSteps: steps,
      input: () => context.stdin(MAX_PAYLOAD_BYTES),
    })
    const raw = output && `${JSON.stringify(output)}\n`
    return { data: output ?? null, raw, notes: warning ? [warning] : [], exitCode }
  },
})
