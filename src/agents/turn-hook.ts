// The checkpoints at the start and the end of an agent's turn.
import { resolve } from 'node:path'
import type { Caller } from '../git/repository/repository.js'
import { checkpoint } from '../hyperion/commands/checkpoint.js'
import { withHyperion } from '../hyperion/open.js'
import { toCommandError } from '../system/errors.js'
import { quoteList } from '../system/wording.js'
import { type AgentName, AGENTS } from './agents.js'
import { parsePayload, type Payload } from './payload.js'

/** What the agent expects on stdout, and what its user should be told. */
export interface HookReply {
  output?: object
  exitCode: 0 | 1
  /** For stderr, where the agent has no better place. */
  warning?: string
}

/** Never throws, since a failure must not block the agent. */
export async function answerTurnHook(
  caller: Caller,
  installedFor: AgentName,
  { watch, input }: { watch: boolean; input: () => Promise<Buffer> },
): Promise<HookReply> {
  let payload: Payload
  try {
    payload = parsePayload(await input())
  } catch (error) {
    return reply(installedFor, undefined, [failureWarning(error)])
  }
  const agent = payload.fromCursor ? 'cursor' : installedFor
  const turn = turnBoundaryOf(payload.event)
  const { prompt, session, turnId: id, hasStoppedBefore } = payload
  const event = turn && { at: turn, id, hasStoppedBefore }
  const warnings: string[] = []
  for (const directory of turn ? payload.directories : []) {
    try {
      const cwd = resolve(caller.cwd, directory)
      await withHyperion({ ...caller, cwd }, { watch }, async (hyperion) => {
        const label = turn === 'start' ? prompt : undefined
        const { unprotected } = await checkpoint(hyperion, { label, agent, session, turn: event })
        warnings.push(...hyperion.warnings)
        if (turn === 'end' || unprotected.length === 0) return
        warnings.push(`not protected, being above hyperion.maxFileSize: ${quoteList(unprotected)}`)
      })
    } catch (error) {
      // Outside a repository, the warning at the start of the turn is enough.
      if (turn === 'end' && toCommandError(error).code === 'not_a_repository') continue
      warnings.push(failureWarning(error))
    }
  }
  return reply(agent, turn, warnings)
}

function turnBoundaryOf(event: string): 'start' | 'end' | undefined {
  const agents = Object.values(AGENTS)
  if (agents.some(({ turnStart }) => turnStart === event)) return 'start'
  return agents.some(({ turnEnd }) => turnEnd === event) ? 'end' : undefined
}

function failureWarning(error: unknown): string {
  const { message, next } = toCommandError(error)
  return `this turn is not protected: ${message} (${next})`
}

/** Plain text on stdout would reach the model, and exit 2 would block the prompt. */
function reply(agent: AgentName, turn: string | undefined, warnings: string[]): HookReply {
  const warning = warnings.map((each) => `git hyperion: ${each}`).join('\n') || undefined
  if (agent !== 'cursor')
    return { output: warning ? { systemMessage: warning } : undefined, exitCode: 0 }
  return { output: turn === 'start' ? { continue: true } : {}, exitCode: warning ? 1 : 0, warning }
}
