// The command lines that go into an agent's settings. They name Node and this package by their full
// paths: an agent started from a desktop has a short PATH, and a project may put another Node first,
// one that the native libraries were not built for.
import { packageFile } from '../system/package.js'
import { shellQuoted, shellWord } from '../system/shell-word.js'
import { type AgentName, AGENTS } from './agents.js'

export interface Hook {
  event: string
  /** The pattern of the tools for which it runs. */
  matcher?: string
  command: string
  /** In the agent's own unit. */
  timeout: number
}

export interface HookSet {
  agent: AgentName
  hooks: readonly Hook[]
  /** Matches a command of this set as any release, installed in any place, would have written it. */
  ownCommand: RegExp
}

// The first checkpoint of a very large worktree hashes every file.
const TURN_SECONDS = 120
const TOOL_SECONDS = 30
const BRIEF_SECONDS = 3
const QUOTED_WORD = String.raw`'(?:[^']|'\\'')*'`

/** Hooks that checkpoint turns and tool calls. They never exit above 1, which would block the agent. */
export function turnHooks(agent: Exclude<AgentName, 'opencode'>): HookSet {
  const events = AGENTS[agent].events!
  const run = commandLine(turnHookWords(agent))
  const warning = JSON.stringify({
    systemMessage:
      'git hyperion did not run, so this turn is not protected. Run: git hyperion hooks status',
  })
  const hook = (event: string, seconds: number, onFailure: string): Hook => ({
    event,
    // Cursor starts the user's hooks in ~/.cursor, and cannot show a message without blocking.
    command:
      agent === 'cursor'
        ? `cd "\${CURSOR_PROJECT_DIR:-.}"; ${run} || exit 1`
        : `${run} || ${onFailure}`,
    timeout: seconds * events.timeoutUnitsPerSecond,
  })
  const matcher = events.writingTools
  const hooks = [
    ...events.turn.map((event) => hook(event, TURN_SECONDS, `echo ${shellQuoted(warning)}`)),
    ...events.tool.map((event) => ({ ...hook(event, TOOL_SECONDS, 'true'), matcher })),
    ...events.brief.map((event) => hook(event, BRIEF_SECONDS, 'true')),
  ]
  return { agent, hooks, ownCommand: invocationPattern('hyperion') }
}

export function turnHookWords(agent: AgentName): string[] {
  return [...hookWords('hyperion', agent), '--steps']
}

/** Hooks that make each of Claude Code's worktrees a Hop attempt. */
export function worktreeHooks(): HookSet {
  const command = commandLine(hookWords('hop', 'claude'))
  return {
    agent: 'claude',
    hooks: ['WorktreeCreate', 'WorktreeRemove'].map((event) => ({ event, command, timeout: 600 })),
    ownCommand: invocationPattern('hop'),
  }
}

/** The paths of Node and of this package that one of our commands names. */
export function programsIn(command: string): string[] {
  const words = command.replace(/ hook --agent .*/, '').match(new RegExp(QUOTED_WORD, 'g')) ?? []
  return words.map((word) => word.slice(1, -1).replaceAll("'\\''", "'"))
}

function hookWords(tool: string, agent: AgentName): string[] {
  return [process.execPath, packageFile('bin', `git-${tool}`), 'hook', '--agent', agent]
}

function commandLine(words: string[]): string {
  return words.map((word) => (word.startsWith('/') ? shellQuoted : shellWord)(word)).join(' ')
}

/** Matches whole commands only, so a user's longer command that calls ours is left alone. */
function invocationPattern(tool: string): RegExp {
  const program = `(?:${QUOTED_WORD} ${QUOTED_WORD}(?<=/git-${tool}')|git[- ]${tool})`
  const fallback = String.raw` \|\| (?:exit 1|true|echo ${QUOTED_WORD})`
  const call = String.raw`${program} hook --agent \w+(?: --steps)?`
  return new RegExp(`^(?:cd "[^"]*"; )?${call}(?:${fallback})?$`)
}
