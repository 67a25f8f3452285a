// An agent's settings file: the project's, which stays out of Git, or the user's.
import { isUtf8 } from 'node:buffer'
import { lstatSync, readdirSync, rmdirSync, rmSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import type { Environment } from '../git/repository/discovery.js'
import { type Caller, openRepository, type Repository } from '../git/repository/repository.js'
import { CommandError, RefusedError } from '../system/errors.js'
import { readIfPresent } from '../system/stamp.js'
import { type AgentName, AGENTS } from './agents.js'
import { isTracked, keepOutOfGit, rewriteFile, stopIgnoring } from './guest-files.js'
import type { HookSet } from './hook-commands.js'
import { type HookState, stateIn, withHooks, withoutHooks } from './hook-entries.js'

export type Scope = 'project' | 'global'

export interface AgentHooks {
  agent: AgentName
  scope: Scope
  file: string
  state: HookState
  changed: boolean
}

interface Settings {
  file: string
  /** For a project's settings. */
  repository?: Repository
  byteOrderMark: string
  text: string
}

const MOST_BYTES = 2 ** 20
const NOTHING_LEFT = /^\s*\{\s*("version": 1\s*)?\}\s*$/

export function agentHooksStatus(caller: Caller, set: HookSet, scope: Scope): AgentHooks {
  const { file, text } = readSettings(caller, set.agent, scope)
  const state = naming(file, () => stateIn(text, set))
  return { agent: set.agent, scope, file, state, changed: false }
}

export async function installAgentHooks(
  caller: Caller,
  set: HookSet,
  scope: Scope,
): Promise<AgentHooks> {
  const before = agentHooksStatus(caller, set, scope)
  const settings = readSettings(caller, set.agent, scope)
  const { file, repository, byteOrderMark } = settings
  const text = naming(file, () => withHooks(settings.text, set))
  await refuseIfTracked(settings, "install into the user's settings instead, with --global")
  if (repository) await keepOutOfGit(repository, file)
  if (before.state === 'installed') return before
  rewriteFile(file, byteOrderMark + text, 0o600)
  return { ...before, state: 'installed', changed: true }
}

export async function uninstallAgentHooks(
  caller: Caller,
  set: HookSet,
  scope: Scope,
): Promise<AgentHooks> {
  const before = agentHooksStatus(caller, set, scope)
  if (before.state === 'absent') return before
  const settings = readSettings(caller, set.agent, scope)
  const { file, repository, byteOrderMark } = settings
  await refuseIfTracked(settings, 'take the hooks out of it by hand, and commit')
  const text = withoutHooks(settings.text, set)
  if (NOTHING_LEFT.test(text) && lstatSync(file).isFile()) {
    rmSync(file)
    const folder = dirname(file)
    if (lstatSync(folder).isDirectory() && readdirSync(folder).length === 0) rmdirSync(folder)
    // While the file exists it stays ignored: the agent may have put private settings into it.
    if (repository) await stopIgnoring(repository, file)
  } else {
    rewriteFile(file, byteOrderMark + text, 0o600)
  }
  return { ...before, state: 'absent', changed: true }
}

/** Where an agent keeps the user's own `folder`, such as `~/.claude`. */
export function userFolder(env: Environment, folder: string): string {
  const variable = Object.values(AGENTS).find((each) => each.folder === folder)?.folderVariable
  return (variable && env[variable]) || join(env.HOME ?? homedir(), folder)
}

function readSettings(caller: Caller, agent: AgentName, scope: Scope): Settings {
  const { folder, projectFile, userFile } = AGENTS[agent]
  const repository = scope === 'project' ? openRepository(caller) : undefined
  const file = repository
    ? join(repository.root, folder, projectFile)
    : join(userFolder(caller.env, folder), userFile)
  const stats = statSync(file, { throwIfNoEntry: false })
  if (stats && !stats.isFile()) throw badSettings(file, 'it is not a file')
  if (stats && stats.size > MOST_BYTES) throw badSettings(file, 'it is larger than 1 MiB')
  const bytes = readIfPresent(file) ?? Buffer.alloc(0)
  if (!isUtf8(bytes)) throw badSettings(file, 'it is not UTF-8')
  const [, byteOrderMark = '', text = ''] = /^(\ufeff?)(.*)$/s.exec(bytes.toString()) ?? []
  return { file, repository, byteOrderMark, text: text.trim() === '' ? '{}\n' : text }
}

async function refuseIfTracked({ repository, file }: Settings, next: string): Promise<void> {
  if (!repository || !(await isTracked(repository, file))) return
  const message = `the repository tracks '${file}', so the change would reach everyone`
  throw new RefusedError('settings_tracked', message, { next })
}

function naming<T>(file: string, read: () => T): T {
  try {
    return read()
  } catch (error) {
    throw error instanceof SyntaxError ? badSettings(file, error.message) : error
  }
}

function badSettings(file: string, cause: string): CommandError {
  return new CommandError('bad_settings', `cannot use the settings in '${file}': ${cause}`, {
    next: 'correct the file, which was left as it is, then run the command again',
  })
}
