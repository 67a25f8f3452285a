// Answers the hooks around an agent's turns and tool calls. The answer never holds a decision: it
// cannot approve, deny or prolong anything.
import { resolve } from 'node:path'
import { repositoryAt } from '../git/repository/discovery.js'
import { type Caller, openRepository } from '../git/repository/repository.js'
import type { Host } from '../hop/project.js'
import { type Recorded, recordTurnEvent } from '../hyperion/commands/record-turn.js'
import { type Hyperion, withCheckpoints, withHyperion } from '../hyperion/open.js'
import type { Sender, TurnEvent } from '../hyperion/turns/events.js'
import { callerIn } from '../hyperion/turns/places.js'
import { currentScope, withScope } from '../system/command-scope.js'
import { CommandError, toCommandError } from '../system/errors.js'
import { quoteList } from '../system/wording.js'
import type { AgentName } from './agents.js'
import { parsePayload, type Payload } from './payload.js'
import { eventOf, kindOf } from './turn-events.js'
import { homesOf, withPlacesOf } from './turn-worktrees.js'

/** What the agent expects on stdout, and what its user should be told. */
export interface HookReply {
  output?: object
  exitCode: 0 | 1
  /** For stderr, where the agent has no better place. */
  warning?: string
}

interface HookOptions {
  watch: boolean
  /** Whether the hooks for tool calls are installed too. */
  expectsSteps?: boolean
  input(): Promise<Buffer>
}

/** What there is to tell the user, and the model. */
interface Remarks {
  warnings: string[]
  undone: string[]
}

type RecordedHere = Recorded & { warnings: string[] }

const NOTHING: RecordedHere = { passOn: [], undone: [], unprotected: [], warnings: [] }

/** How long a tool call may be kept waiting for a store that another command is using. */
const PATIENCE_MS = 2000

/** Never throws, since a failure must not block the agent. */
export async function answerTurnHook(
  host: Host,
  installedFor: AgentName,
  { watch, expectsSteps, input }: HookOptions,
): Promise<HookReply> {
  const remarks: Remarks = { warnings: [], undone: [] }
  let payload: Payload | undefined
  let agent = installedFor
  try {
    payload = parsePayload(await input())
    if (payload.fromCursor) agent = 'cursor'
    const { session, turnId, isSubagent, transcript } = payload
    // Gemini CLI changes its session's id when it falls back to another model.
    const conversation = agent === 'gemini' ? transcript : undefined
    const sender: Sender = { agent, session, conversation, turnId, isSubagent, expectsSteps }
    for (const home of homesOf(host, agent, payload)) {
      const cwd = payload.cwd ? resolve(host.cwd, payload.cwd) : home
      const event = eventOf(payload, sender, cwd)
      if (!event) break
      await noteFailure(remarks, event, async () => {
        const caller = { ...host, cwd: home }
        const placed = await withPlacesOf(host, openRepository(caller), cwd, event)
        await recordEverywhere(caller, watch, placed, remarks)
      })
    }
  } catch (error) {
    remarks.warnings.push(failureWarning(error))
  }
  return reply(agent, payload, remarks)
}

async function recordEverywhere(
  caller: Caller,
  watch: boolean,
  event: TurnEvent,
  remarks: Remarks,
): Promise<void> {
  const { passOn, undone, unprotected, warnings } = await record(caller, watch, event)
  remarks.undone.push(...undone)
  remarks.warnings.push(...warnings)
  if (unprotected.length > 0)
    remarks.warnings.push(
      `not protected, being above hyperion.maxFileSize: ${quoteList(unprotected)}`,
    )
  for (const { root, event: passed } of passOn.filter(({ root }) => repositoryAt(root)))
    await noteFailure(remarks, passed, () =>
      recordEverywhere(callerIn(root, caller), watch, passed, remarks),
    )
}

async function record(caller: Caller, watch: boolean, event: TurnEvent): Promise<RecordedHere> {
  const patience = new AbortController()
  const timer = 'call' in event ? setTimeout(() => patience.abort(), PATIENCE_MS) : undefined
  const { signal } = currentScope()
  const either = AbortSignal.any(signal ? [signal, patience.signal] : [patience.signal])
  // Only the wait for the lock is limited. Work that has begun is finished.
  const action = async (hyperion: Hyperion): Promise<RecordedHere> => {
    clearTimeout(timer)
    const recorded = await withScope({ signal }, () => recordTurnEvent(hyperion, event))
    return { ...recorded, warnings: hyperion.warnings }
  }
  // A workspace that has been given back has no store, and gets one only from a new call there.
  const mayCreateStore = !event.home || (event.kind === 'call-start' && !event.home.isGuess)
  try {
    return await withScope({ signal: either, tell: () => {} }, () =>
      mayCreateStore
        ? withHyperion(caller, { watch }, action)
        : withCheckpoints(caller, { watch }, action, () => NOTHING),
    )
  } catch (error) {
    if (toCommandError(error).code !== 'interrupted' || signal?.aborted) throw error
    throw new CommandError('store_busy', 'another command is using the checkpoints', {
      next: "'git hyperion rollback ID' still goes back to the turn's start",
    })
  } finally {
    clearTimeout(timer)
  }
}

async function noteFailure(
  { warnings }: Remarks,
  { kind }: TurnEvent,
  action: () => Promise<void>,
): Promise<void> {
  try {
    await action()
  } catch (error) {
    // Outside a repository, the warning at the start of the turn is enough.
    if (kind === 'prompt' || toCommandError(error).code !== 'not_a_repository')
      warnings.push(failureWarning(error, kind.startsWith('call') ? 'step' : 'turn'))
  }
}

function failureWarning(error: unknown, what = 'turn'): string {
  const { message, next } = toCommandError(error)
  return `this ${what} is not protected: ${message} (${next})`
}

/** Plain text on stdout would reach the model, and exit 2 would block the prompt or the tool. */
function reply(agent: AgentName, payload: Payload | undefined, remarks: Remarks): HookReply {
  const warning =
    [...new Set(remarks.warnings)].map((each) => `git hyperion: ${each}`).join('\n') || undefined
  if (agent === 'cursor') {
    const output = payload && kindOf(payload) === 'prompt' ? { continue: true } : {}
    return { output, exitCode: warning ? 1 : 0, warning }
  }
  const hookSpecificOutput =
    remarks.undone.length > 0
      ? {
          hookEventName: payload?.event,
          additionalContext: `git hyperion: ${remarks.undone.join(' ')} Read those files again before you rely on them.`,
        }
      : undefined
  const output = { systemMessage: warning, hookSpecificOutput }
  return { output: warning || hookSpecificOutput ? output : undefined, exitCode: 0 }
}
