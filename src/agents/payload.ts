// The JSON object that an agent sends to a hook. Agents add fields all the time, so unknown ones
// pass, and one of the wrong type counts as missing.
import { UsageError } from '../system/errors.js'

export const MAX_PAYLOAD_BYTES = 16 * 2 ** 20

export interface Payload {
  event: string
  /** Whether Cursor sent it, which also runs the hooks that were installed for Claude Code. */
  fromCursor: boolean
  /** Where the agent works: the folders that it has open, or else its `cwd`. */
  directories: string[]
  cwd?: string
  session?: string
  transcript?: string
  prompt?: string
  turnId?: string
  isSubagent: boolean
  /** Whether the agent had ended this turn before, and a hook made it go on. */
  hasStoppedBefore: boolean
  /** Whether the turn's end is due to an error or an interrupt. */
  wasAborted: boolean
  tool?: string
  callId?: string
  toolInput: Record<string, unknown>
  worktreeName?: string
  worktreePath?: string
}

export function parsePayload(bytes: Buffer): Payload {
  const fields = objectIn(new TextDecoder().decode(bytes))
  const event = nonEmptyText(fields.hook_event_name)
  if (!event) {
    const message = "standard input is not a JSON object with a 'hook_event_name'"
    throw new UsageError('bad_payload', message, {
      next: 'leave this command to the agent, which sends one',
    })
  }
  const roots = [fields.workspace_roots].flat().flatMap((root) => nonEmptyText(root) ?? [])
  const input = fields.tool_input
  return {
    event,
    fromCursor: nonEmptyText(fields.cursor_version) !== undefined,
    directories: roots.length > 0 ? roots : [nonEmptyText(fields.cwd) ?? '.'],
    cwd: nonEmptyText(fields.cwd),
    session: nonEmptyText(fields.conversation_id) ?? nonEmptyText(fields.session_id),
    transcript: nonEmptyText(fields.transcript_path),
    prompt: nonEmptyText(fields.prompt),
    turnId: nonEmptyText(fields.prompt_id) ?? nonEmptyText(fields.turn_id),
    isSubagent: nonEmptyText(fields.agent_id) !== undefined,
    hasStoppedBefore:
      fields.stop_hook_active === true ||
      (typeof fields.loop_count === 'number' && fields.loop_count > 0),
    wasAborted: fields.status === 'aborted' || fields.status === 'error',
    tool: nonEmptyText(fields.tool_name),
    callId: nonEmptyText(fields.tool_use_id),
    toolInput: typeof input === 'string' ? objectIn(input) : Object(input),
    worktreeName: nonEmptyText(fields.name) ?? nonEmptyText(fields.worktree_name),
    worktreePath: nonEmptyText(fields.worktree_path),
  }
}

export function nonEmptyText(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined
}

/** JSON.parse's own message would quote the prompt, so it is not passed on. */
function objectIn(json: string): Record<string, unknown> {
  try {
    return JSON.parse(json) ?? {}
  } catch {
    return {}
  }
}
