// What an agent's hook reports, in terms that are the same for every agent.
import { digest } from '../../system/digest.js'
import { redact } from '../../system/secrets.js'

export interface Call {
  /** The agent's id for the call, if it sends one. */
  id?: string
  /** Null for the stand-in for a turn whose tool calls are not reported. */
  tool: string | null
  /** The command, if it has one. */
  text: string
  /** `edit`: it writes only to `places`. `shell`: it may write anywhere in their worktrees. */
  kind: 'edit' | 'shell'
  /** Absolute paths. */
  places: string[]
  /** Whether it may be running in any worktree that the turn has been in. */
  hidesDirectory?: boolean
  isBackground?: boolean
}

export type TurnEvent = Sender &
  (
    | {
        kind: 'prompt'
        prompt?: string
        /** For a background command's notification: the id of its call, or '' if none is given. */
        notifies?: string
        /** Where the agent is working. */
        places: string[]
      }
    | { kind: 'call-start' | 'call-end'; call: Call }
    /** `stop`: the agent is done. `abort`: an error or an interrupt has ended the turn and its calls. */
    | { kind: 'stop' | 'abort'; hasStoppedBefore?: boolean }
    /** The session has left the turn, at a moment that is not known. */
    | { kind: 'leave' }
  )

export interface Sender {
  agent: string
  session?: string
  /** What tells the session from others, where its id does not last. */
  conversation?: string
  /** The agent's id for the turn, if it sends one. */
  turnId?: string
  isSubagent?: boolean
  /** Whether the hooks for tool calls are known to be installed. */
  expectsSteps?: boolean
  /** Set if the turn began in another worktree, which has passed the event on. */
  home?: Home
}

export interface Home {
  turn: string
  prompt?: string
  /** The worktree where the turn began. */
  root: string
  /** Whether the call is only thought to run there, because the turn has been there before. */
  isGuess: boolean
}

/** How much of a prompt or a command is kept. */
const EXCERPT_LENGTH = 120
const SEARCHED_FOR_SECRETS = 2 ** 14

/** The call that stands for all of a turn whose tool calls are not reported. */
export function wholeTurn(places: string[] = []): Call {
  return { tool: null, text: '', kind: 'shell', places }
}

/** The start of a prompt or a command, in one line and with credentials redacted. */
export async function excerpt(text: string): Promise<string> {
  // More is searched than is kept, so that a credential that spans the cut is still found.
  const start = await redact(text.trimStart().slice(0, SEARCHED_FOR_SECRETS), 0, EXCERPT_LENGTH)
  return start.replace(/\s+/g, ' ').trim()
}

/** An agent's id, as it is stored. */
export function shortHash(id: string): string {
  return digest(id).slice(0, 16)
}
