// Where each agent keeps its settings and skills, and what its events and settings are called.
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Environment } from '../git/repository/discovery.js'

export const AGENT_NAMES = ['claude', 'codex', 'gemini', 'opencode', 'cursor'] as const
export type AgentName = (typeof AGENT_NAMES)[number]

export interface Agent {
  title: string
  /** The agent's settings folder at the top of a project. */
  folder: string
  /** Its settings folder for all of a user's projects. */
  userFolder(env: Environment): string
  /** The files that hold hooks, in the project's settings folder and in the user's. */
  projectFile: string
  userFile: string
  /** The folder whose `skills` the agent reads. */
  skillFolder: '.claude' | '.agents'
  /** Absent for an agent that takes a plugin in place of hooks. */
  events?: HookEvents
  /** The arguments that start an interactive session with a first prompt. */
  promptArguments?(prompt: string): string[]
}

interface HookEvents {
  /** The events at the start and the end of a turn. */
  turn: readonly string[]
  /** The events around a tool call, and the pattern of the tools that can write. */
  tool: readonly string[]
  writingTools: string
  /** The events for which the agent allows a hook only a moment. */
  brief: readonly string[]
  /** The unit of a hook's `timeout`: 1 for seconds, 1000 for milliseconds. */
  timeoutUnitsPerSecond: number
}

export const AGENTS: Record<AgentName, Agent> = {
  claude: {
    title: 'Claude Code',
    folder: '.claude',
    userFolder: (env) => env.CLAUDE_CONFIG_DIR || inHome(env, '.claude'),
    projectFile: 'settings.local.json',
    userFile: 'settings.json',
    skillFolder: '.claude',
    events: {
      turn: ['UserPromptSubmit', 'Stop', 'StopFailure'],
      tool: ['PreToolUse', 'PostToolUse', 'PostToolUseFailure'],
      writingTools: '^(Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit|mcp__.*)$',
      brief: ['SessionEnd'],
      timeoutUnitsPerSecond: 1,
    },
    promptArguments: (prompt) => ['--', prompt],
  },
  codex: {
    title: 'Codex',
    folder: '.codex',
    userFolder: (env) => env.CODEX_HOME || inHome(env, '.codex'),
    projectFile: 'hooks.json',
    userFile: 'hooks.json',
    skillFolder: '.agents',
    events: {
      turn: ['UserPromptSubmit', 'Stop'],
      tool: ['PreToolUse', 'PostToolUse'],
      writingTools: '^(Bash|apply_patch|mcp__.*)$',
      brief: ['Interrupt', 'SessionEnd'],
      timeoutUnitsPerSecond: 1,
    },
    promptArguments: (prompt) => ['--', prompt],
  },
  gemini: {
    title: 'Gemini CLI',
    folder: '.gemini',
    userFolder: (env) => join(env.GEMINI_CLI_HOME || inHome(env), '.gemini'),
    projectFile: 'settings.json',
    userFile: 'settings.json',
    skillFolder: '.agents',
    events: {
      turn: ['BeforeAgent', 'AfterAgent'],
      tool: ['BeforeTool', 'AfterTool'],
      writingTools: '^(run_shell_command|write_file|replace|mcp_.*)$',
      brief: ['SessionEnd'],
      timeoutUnitsPerSecond: 1000,
    },
    promptArguments: (prompt) => [`--prompt-interactive=${prompt}`],
  },
  opencode: {
    title: 'opencode',
    folder: '.opencode',
    userFolder: (env) => join(env.XDG_CONFIG_HOME || inHome(env, '.config'), 'opencode'),
    projectFile: 'plugins/git-hyperion.js',
    userFile: 'plugins/git-hyperion.js',
    skillFolder: '.agents',
    promptArguments: (prompt) => [`--prompt=${prompt}`],
  },
  cursor: {
    title: 'Cursor',
    folder: '.cursor',
    userFolder: (env) => inHome(env, '.cursor'),
    projectFile: 'hooks.json',
    userFile: 'hooks.json',
    skillFolder: '.agents',
    events: {
      turn: ['beforeSubmitPrompt', 'stop'],
      tool: ['preToolUse', 'postToolUse', 'postToolUseFailure'],
      writingTools: '^(Shell|Write|Delete|MCP:.*)$',
      brief: ['sessionEnd'],
      timeoutUnitsPerSecond: 1,
    },
  },
}

export function inHome(env: Environment, ...parts: string[]): string {
  return join(env.HOME ?? homedir(), ...parts)
}
