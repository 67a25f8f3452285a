// The command lines that go into an agent's settings. They name Node and this package by their full
// paths: an agent started from a desktop has a short PATH, and a project may put another Node first,
// one that the native libraries were not built for.
import { packageFile } from '../system/package.js'
import { shellQuoted } from '../system/shell-word.js'
import { type AgentName, AGENTS } from './agents.js'

export interface HookSet {
  agent: AgentName
  events: readonly string[]
  command: string
  timeoutSeconds: number
  /** Matches `command` as any release, installed in any place, would have written it. */
  ownCommand: RegExp
}

/** Hooks that checkpoint each turn. They never exit above 1, which would block the agent. */
export function turnHooks(agent: AgentName): HookSet {
  const { turnStart, turnEnd } = AGENTS[agent]
  const run = invocation('hyperion', agent)
  const warning = JSON.stringify({
    systemMessage: `git hyperion did not run, so this turn is not protected. Run: git hyperion hooks status`,
  })
  return {
    agent,
    events: [turnStart, turnEnd],
    // Cursor starts the user's hooks in ~/.cursor, and cannot show a message without blocking.
    command:
      agent === 'cursor'
        ? `cd "\${CURSOR_PROJECT_DIR:-.}"; ${run} || exit 1`
        : `${run} || echo ${shellQuoted(warning)}`,
    // The first checkpoint of a very large worktree hashes every file.
    timeoutSeconds: 120,
    ownCommand: invocationPattern('hyperion'),
  }
}

/** Hooks that make each of Claude Code's worktrees a Hop attempt. */
export function worktreeHooks(): HookSet {
  return {
    agent: 'claude',
    events: ['WorktreeCreate', 'WorktreeRemove'],
    command: invocation('hop', 'claude'),
    timeoutSeconds: 600,
    ownCommand: invocationPattern('hop'),
  }
}

function invocation(tool: string, agent: AgentName): string {
  const program = [process.execPath, packageFile('bin', `git-${tool}`)].map(shellQuoted).join(' ')
  return `${program} hook --agent ${agent}`
}

/** Matches whole commands only, so a user's longer command that calls ours is left alone. */
function invocationPattern(tool: string): RegExp {
  const word = String.raw`'(?:[^']|'\\'')*'`
  const program = `(?:${word} ${word}(?<=/git-${tool}')|git[- ]${tool})`
  const fallback = String.raw` \|\| (?:exit 1|echo ${word})`
  return new RegExp(String.raw`^(?:cd "[^"]*"; )?${program} hook --agent \w+(?:${fallback})?$`)
}
