// From each agent's names for its events and tools to the events that Hyperion records.
import { resolve } from 'node:path'
import type { Call, Sender, TurnEvent } from '../hyperion/turns/events.js'
import { nonEmptyText, type Payload } from './payload.js'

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
