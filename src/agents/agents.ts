// Where each agent keeps its settings and skills, and what its events and settings are called.

export const AGENT_NAMES = ['claude', 'codex', 'gemini', 'cursor'] as const
export type AgentName = (typeof AGENT_NAMES)[number]

export interface Agent {
  title: string
  /** The name of the agent's settings folder, at the top of a project and in the user's home. */
  folder: string
  /** The environment variable that moves the user's settings folder. */
  folderVariable?: string
  /** The files that hold hooks, in the project's settings folder and in the user's. */
  projectFile: string
  userFile: string
  /** The folder whose `skills` the agent reads. */
  skillFolder: string
  /** The setting that lists more folders to work in. It is in the hooks' file, or in `tomlFile`. */
  folderList?: { keys: readonly [string, string]; tomlFile?: string }
  /** The names of the hook events at the start and the end of a turn. */
  turnStart: string
  turnEnd: string
  /** The unit of a hook's `timeout`: 1 for seconds, 1000 for milliseconds. */
  timeoutUnitsPerSecond: number
  /** What the user has to do before the agent runs new hooks. */
  afterInstall?: string
}

export const AGENTS: Record<AgentName, Agent> = {
  claude: {
    title: 'Claude Code',
    folder: '.claude',
    folderVariable: 'CLAUDE_CONFIG_DIR',
    projectFile: 'settings.local.json',
    userFile: 'settings.json',
    skillFolder: '.claude',
    folderList: { keys: ['permissions', 'additionalDirectories'] },
    turnStart: 'UserPromptSubmit',
    turnEnd: 'Stop',
    timeoutUnitsPerSecond: 1,
  },
  codex: {
    title: 'Codex',
    folder: '.codex',
    folderVariable: 'CODEX_HOME',
    projectFile: 'hooks.json',
    userFile: 'hooks.json',
    skillFolder: '.agents',
    folderList: { keys: ['sandbox_workspace_write', 'writable_roots'], tomlFile: 'config.toml' },
    turnStart: 'UserPromptSubmit',
    turnEnd: 'Stop',
    timeoutUnitsPerSecond: 1,
    afterInstall: 'Codex skips a new hook until you trust it: type /hooks there',
  },
  gemini: {
    title: 'Gemini CLI',
    folder: '.gemini',
    projectFile: 'settings.json',
    userFile: 'settings.json',
    skillFolder: '.agents',
    folderList: { keys: ['context', 'includeDirectories'] },
    turnStart: 'BeforeAgent',
    turnEnd: 'AfterAgent',
    timeoutUnitsPerSecond: 1000,
    afterInstall: "Gemini CLI runs a project's hooks only in a folder that you have trusted",
  },
  cursor: {
    title: 'Cursor',
    folder: '.cursor',
    projectFile: 'hooks.json',
    userFile: 'hooks.json',
    skillFolder: '.agents',
    turnStart: 'beforeSubmitPrompt',
    turnEnd: 'stop',
    timeoutUnitsPerSecond: 1,
  },
}
