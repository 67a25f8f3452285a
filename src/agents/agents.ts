// Where each agent keeps its settings and skills, and what its events and settings are called.

export const AGENT_NAMES = ['claude', 'codex', 'gemini', 'cursor'] as const
export type AgentName = (typeof AGENT_NAMES)[number]

export interface Agent {
  title: string
  /** At the top of a project, and in the user's home. */
  folder: string
  /** The variable that names another place for the user's folder. */
  folderVariable?: string
  projectFile: string
  userFile: string
  /** The folder whose `skills` the agent reads. */
  skillFolder: string
  /** The setting that lists further folders to work in, and its file if that is not the hooks' file. */
  folderList?: { keys: readonly [string, string]; tomlFile?: string }
  turnStart: string
  turnEnd: string
  /** What a timeout of one second is written as. */
  second: number
  /** What the user still has to do. */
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
    second: 1,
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
    second: 1,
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
    second: 1000,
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
    second: 1,
  },
}
