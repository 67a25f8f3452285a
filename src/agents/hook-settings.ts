// Installs and removes our hooks in an agent's settings: the project's, or the user's.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { type Caller, openRepository, type Repository } from '../git/repository/repository.js'
import { RefusedError } from '../system/errors.js'
import { type AgentName, AGENTS } from './agents.js'
import { type HookSet, programsIn } from './hook-commands.js'
import {
  findHooks,
  type HookAction,
  type HookState,
  hookStateIn,
  withHooks,
  withoutHooks,
} from './hook-entries.js'
import { isTracked, keepOutOfGit } from './installed-files.js'
import {
  parseSettings,
  readSettings,
  type Settings,
  writeOrDelete,
  writeSettings,
} from './settings-file.js'

export type Scope = 'project' | 'global'

export interface AgentHooks {
  agent: AgentName
  scope: Scope
  file: string
  state: HookState
  changed: boolean
  /** Why the agent does not run these hooks, each reason with its remedy. */
  obstacles: string[]
}

/** How a file holds our hooks. `add` and `remove` return its new text. */
export interface HookFormat {
  agent: AgentName
  state(settings: Settings): HookState
  add(settings: Settings): string
  remove(settings: Settings): string
  /** The programs that the installed hooks start, by their full paths. */
  programs(settings: Settings): string[]
  obstacles?(settings: HookSettings, caller: Caller): string[]
}

export interface HookSettings extends Settings {
  /** Set for a project's settings, and not for the user's. */
  repository?: Repository
}

/** Hooks that are entries in a JSON file, among the user's own settings. */
export function jsonHooks(set: HookSet): HookFormat {
  return {
    agent: set.agent,
    state: (settings) => parseSettings(settings, (text) => hookStateIn(text, set)),
    add: (settings) => parseSettings(settings, (text) => withHooks(text, set)),
    remove: ({ text }) => withoutHooks(text, set),
    programs: ({ text }) => findHooks(text, set).flatMap(({ command }) => programsIn(command)),
  }
}

export async function manageAgentHooks(
  caller: Caller,
  action: HookAction,
  format: HookFormat,
  scope: Scope,
): Promise<AgentHooks> {
  const { agent } = format
  let settings = readHookSettings(caller, agent, scope)
  const before = format.state(settings)
  if (action === 'install') settings = await install(settings, format, before)
  if (action === 'uninstall' && before !== 'absent') await uninstall(settings, format)
  const state = ({ install: 'installed', uninstall: 'absent', status: before } as const)[action]
  const obstacles = state === 'absent' ? [] : findObstacles(caller, settings, format)
  return { agent, scope, file: settings.file, state, changed: state !== before, obstacles }
}

async function install(
  settings: HookSettings,
  format: HookFormat,
  before: HookState,
): Promise<HookSettings> {
  const { file, repository } = settings
  const edited = { ...settings, text: format.add(settings) }
  await refuseIfTracked(settings, "install into the user's settings instead, with --global")
  if (repository) await keepOutOfGit(repository, file)
  if (before === 'installed') return settings
  writeSettings(edited)
  return edited
}

async function uninstall(settings: HookSettings, format: HookFormat): Promise<void> {
  await refuseIfTracked(settings, 'take the hooks out of it by hand, and commit')
  await writeOrDelete({ ...settings, text: format.remove(settings) }, settings.repository)
}

function findObstacles(caller: Caller, settings: HookSettings, format: HookFormat): string[] {
  const gone = format.programs(settings).find((program) => !existsSync(program))
  return [
    ...(gone ? [`they start '${gone}', which is gone: install them again`] : []),
    ...(format.obstacles?.(settings, caller) ?? []),
  ]
}

function readHookSettings(caller: Caller, agent: AgentName, scope: Scope): HookSettings {
  const { folder, userFolder, projectFile, userFile } = AGENTS[agent]
  const repository = scope === 'project' ? openRepository(caller) : undefined
  const file = repository
    ? join(repository.root, folder, projectFile)
    : join(userFolder(caller.env), userFile)
  return { ...readSettings(file), repository }
}

async function refuseIfTracked({ repository, file }: HookSettings, next: string): Promise<void> {
  if (!repository || !(await isTracked(repository, file))) return
  const message = `the repository tracks '${file}', so the change would reach everyone`
  throw new RefusedError('settings_tracked', message, { next })
}
