// Installs and removes our hooks in an agent's settings: the project's, or the user's.
import { lstatSync, readdirSync, rmdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { type Caller, openRepository, type Repository } from '../git/repository/repository.js'
import { RefusedError } from '../system/errors.js'
import { type AgentName, AGENTS } from './agents.js'
import { isTracked, keepOutOfGit, stopIgnoring } from './installed-files.js'
import type { HookSet } from './hook-commands.js'
import {
  type HookAction,
  type HookState,
  hookStateIn,
  withHooks,
  withoutHooks,
} from './hook-entries.js'
import {
  parseSettings,
  readSettings,
  type Settings,
  userFolder,
  writeSettings,
} from './settings-file.js'

export type Scope = 'project' | 'global'

export interface AgentHooks {
  agent: AgentName
  scope: Scope
  file: string
  state: HookState
  changed: boolean
}

interface HookSettings extends Settings {
  /** Set for a project's settings, and not for the user's. */
  repository?: Repository
}

const EMPTY_SETTINGS = /^\s*\{\s*("version": 1\s*)?\}\s*$/

export async function manageAgentHooks(
  caller: Caller,
  action: HookAction,
  set: HookSet,
  scope: Scope,
): Promise<AgentHooks> {
  const settings = readHookSettings(caller, set.agent, scope)
  const before = parseSettings(settings, (text) => hookStateIn(text, set))
  if (action === 'install') await install(settings, set, before)
  if (action === 'uninstall' && before !== 'absent') await uninstall(settings, set)
  const state = ({ install: 'installed', uninstall: 'absent', status: before } as const)[action]
  return { agent: set.agent, scope, file: settings.file, state, changed: state !== before }
}

async function install(settings: HookSettings, set: HookSet, before: HookState): Promise<void> {
  const { file, repository } = settings
  const text = parseSettings(settings, (text) => withHooks(text, set))
  await refuseIfTracked(settings, "install into the user's settings instead, with --global")
  if (repository) await keepOutOfGit(repository, file)
  if (before !== 'installed') writeSettings({ ...settings, text })
}

async function uninstall(settings: HookSettings, set: HookSet): Promise<void> {
  const { file, repository } = settings
  await refuseIfTracked(settings, 'take the hooks out of it by hand, and commit')
  const text = withoutHooks(settings.text, set)
  if (EMPTY_SETTINGS.test(text) && lstatSync(file).isFile()) {
    rmSync(file)
    const folder = dirname(file)
    if (lstatSync(folder).isDirectory() && readdirSync(folder).length === 0) rmdirSync(folder)
    // Only a deleted file stops being ignored: one that remains may hold private settings.
    if (repository) await stopIgnoring(repository, file)
  } else {
    writeSettings({ ...settings, text })
  }
}

function readHookSettings(caller: Caller, agent: AgentName, scope: Scope): HookSettings {
  const { folder, projectFile, userFile } = AGENTS[agent]
  const repository = scope === 'project' ? openRepository(caller) : undefined
  const file = repository
    ? join(repository.root, folder, projectFile)
    : join(userFolder(caller.env, folder), userFile)
  return { ...readSettings(file), repository }
}

async function refuseIfTracked({ repository, file }: HookSettings, next: string): Promise<void> {
  if (!repository || !(await isTracked(repository, file))) return
  const message = `the repository tracks '${file}', so the change would reach everyone`
  throw new RefusedError('settings_tracked', message, { next })
}
