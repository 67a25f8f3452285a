// The JSON object that an agent sends to a hook. Agents add fields all the time, so unknown ones
// pass, and one of the wrong type counts as missing.
import { resolve } from 'node:path'
import type { Call, Sender, TurnEvent } from '../hyperion/turns/events.js'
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

const EVENTS: [names: RegExp, kind: TurnEvent['kind']][] = [
  [/^(UserPromptSubmit|BeforeAgent|beforeSubmitPrompt)$/, 'prompt'],
  [/^(PreToolUse|BeforeTool)$/i, 'call-start'],
  [/^(PostToolUse|PostToolUseFailure|AfterTool)$/i, 'call-end'],
  [/^(Stop|AfterAgent)$/i, 'stop'],
  [/^(StopFailure|Interrupt)$/, 'abort'],
  [/^SessionEnd$/i, 'leave'],
]

const EDIT_TOOLS = /^((Multi|Notebook)?Edit|Write|Delete|(apply_)?patch|write_file|replace)$/i
const SHELL_TOOLS = /^(Bash|PowerShell|Shell|run_shell_command)$/i
/** Nothing says what an MCP server writes, so its tools count as a shell does. */
const MCP_TOOLS = /^mcp[_:]/i

const FILE_FIELDS = ['file_path', 'filePath', 'notebook_path', 'path']
const DIRECTORY_FIELDS = ['workdir', 'dir_path', 'working_directory', 'cwd']
const PATCH_FIELDS = ['command', 'patchText', 'input']
const PATCHED_FILE = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)/gm
const LEADING_CD =
  /^\s*\(?cd\s+(?:"([^"$`]+)"|'([^']+)'|([^\s"'$`;&|~-][^\s"'$`;&|]*))\s*(?:&&|;|\n)/
/** A word that starts with `/` or `../`, in quotes or not. */
const PATH_WORD =
  /"((?:\.\.)?\/[^"\n]+)"|'((?:\.\.)?\/[^'\n]+)'|(?<=^|[\s=>])((?:\.\.)?\/[^\s"';&|)]+)/g
const MAX_PATH_WORDS = 16

export function kindOf({ event, wasAborted }: Payload): TurnEvent['kind'] | undefined {
  const kind = EVENTS.find(([names]) => names.test(event))?.[1]
  return kind === 'stop' && wasAborted ? 'abort' : kind
}

/** Undefined for an event or a tool that does not matter here. `cwd` is the agent's. */
export function eventOf(payload: Payload, sender: Sender, cwd: string): TurnEvent | undefined {
  const { prompt, hasStoppedBefore } = payload
  const kind = kindOf(payload)
  if (kind === 'prompt')
    return { ...sender, kind, prompt, notifies: notified(prompt), places: [cwd] }
  if (kind === 'stop' || kind === 'abort') return { ...sender, kind, hasStoppedBefore }
  if (kind === 'leave') return { ...sender, kind }
  const call = kind && callOf(payload, sender.agent, cwd)
  return call && { ...sender, kind, call }
}

function callOf(payload: Payload, agent: string, cwd: string): Call | undefined {
  const { tool = '', callId: id, toolInput: input } = payload
  const texts = (fields: string[]): string[] =>
    fields.flatMap((field) => nonEmptyText(input[field]) ?? [])
  const fromCwd = (path: string): string => resolve(cwd, path)
  const patched = texts(PATCH_FIELDS).flatMap((patch) => captures(patch, PATCHED_FILE))
  const files = [...texts(FILE_FIELDS), ...patched].map(fromCwd)
  if (EDIT_TOOLS.test(tool) && files.length > 0)
    return { id, tool, text: '', kind: 'edit', places: files }
  // An edit tool whose paths cannot be found may have written anywhere.
  if (![EDIT_TOOLS, SHELL_TOOLS, MCP_TOOLS].some((names) => names.test(tool))) return undefined

  const [text = ''] = texts(['command'])
  const start = fromCwd(texts(DIRECTORY_FIELDS)[0] ?? '.')
  const directory = resolve(start, LEADING_CD.exec(text)?.slice(1).find(Boolean) ?? '.')
  const named = captures(text, PATH_WORD).slice(0, MAX_PATH_WORDS)
  return {
    id,
    tool,
    text,
    kind: 'shell',
    places: [directory, ...files, ...named.map((path) => resolve(directory, path))],
    // Codex does not pass on the directory that it runs a command in.
    hidesDirectory: agent === 'codex',
    isBackground: input.run_in_background === true,
  }
}

/** Claude Code tells the model of a background command's end with a prompt of this form. */
function notified(prompt = ''): string | undefined {
  if (!prompt.trimStart().startsWith('<task-notification>')) return undefined
  return /<tool-use-id>([^<]*)</.exec(prompt)?.[1] ?? ''
}

/** For each match, the group that took part in it. */
function captures(text: string, pattern: RegExp): string[] {
  return Array.from(text.matchAll(pattern), (match) => match.slice(1).find(Boolean)!)
}
