// Reads an agent's own settings for the reasons why it would skip hooks that are installed.
// What only its command line says, such as Gemini CLI's --skip-trust, cannot be seen from here.
import { existsSync, realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { locateRepository, type Location } from '../git/repository/discovery.js'
import type { Caller, Repository } from '../git/repository/repository.js'
import { ROOT_POINTER } from '../hop/project.js'
import { digest } from '../system/digest.js'
import { errorCode, unlessAbsent } from '../system/errors.js'
import { isInside } from '../system/folder.js'
import { quoteList } from '../system/wording.js'
import { type AgentName, AGENTS } from './agents.js'
import type { FoundHook } from './hook-entries.js'
import { findSetting, readSettings, type Settings, settingIn } from './settings-file.js'

export interface InstalledHooks {
  caller: Caller
  file: string
  /** Set if `file` is a project's. */
  repository?: Repository
  hooks: FoundHook[]
}

type Obstacle = string | false | undefined

const CLAUDE_MANAGED_FOLDER =
  process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code'

const FINDERS: Partial<Record<AgentName, (installed: InstalledHooks) => Obstacle[]>> = {
  claude: claudeObstacles,
  codex: codexObstacles,
  gemini: geminiObstacles,
}

export function findAgentObstacles(agent: AgentName, installed: InstalledHooks): string[] {
  try {
    return (FINDERS[agent]?.(installed) ?? []).filter((obstacle) => typeof obstacle === 'string')
  } catch (error) {
    // An agent cannot use settings that are broken, either.
    if (errorCode(error) === 'bad_settings') return [`${(error as Error).message}: correct that`]
    throw error
  }
}

function claudeObstacles({ caller }: InstalledHooks): Obstacle[] {
  const managed = readSettings(join(CLAUDE_MANAGED_FOLDER, 'managed-settings.json'))
  const layers = [managed, ...layersAt(caller, 'claude', 'settings.json', 'settings.local.json')]
  return [
    switchedOff(layers, ['disableAllHooks'], true),
    switchedOff([managed], ['allowManagedHooksOnly'], true),
  ]
}

function codexObstacles({ caller, file, repository, hooks }: InstalledHooks): Obstacle[] {
  const layers = layersAt(caller, 'codex', 'config.toml')
  const user = layers.at(-1)!
  // A linked worktree is trusted if the main one is.
  const projects = repository ? [repository.root, dirname(repository.commonDir)] : undefined
  const isTrusted = (folder: string): boolean =>
    settingIn(user, ['projects', folder, 'trust_level']) === 'trusted'
  const skipped = hooks.filter((hook) => {
    const { key, hash } = codexIdentity(file, hook)
    const stored = (name: string): unknown => settingIn(user, ['hooks', 'state', key, name])
    return stored('trusted_hash') !== hash || stored('enabled') === false
  })
  const which =
    skipped.length < hooks.length ? quoteList(skipped.map(({ event }) => event)) : 'them'
  return [
    switchedOff(layers, ['features', 'hooks'], false),
    projects?.some(isTrusted) === false &&
      'Codex does not trust this project: start it here, and say that you do',
    skipped.length > 0 && `Codex skips ${which} until you trust and enable them: type /hooks there`,
  ]
}

/** Codex trusts a hook by its place, and by a hash of its definition with the keys in order. */
function codexIdentity(file: string, hook: FoundHook): { key: string; hash: string } {
  const { event, matcher, command, timeout = 600, position } = hook
  const name = event.replace(/\B[A-Z]/g, '_$&').toLowerCase()
  const handler = { async: false, command, timeout, type: 'command' }
  const definition = JSON.stringify({ event_name: name, hooks: [handler], matcher })
  return { key: [file, name, ...position].join(':'), hash: `sha256:${digest(definition)}` }
}

function geminiObstacles({ caller, repository, hooks }: InstalledHooks): Obstacle[] {
  const layers = layersAt(caller, 'gemini', 'settings.json')
  const disabling = layers.find((settings) => {
    const disabled = [settingIn(settings, ['hooksConfig', 'disabled'])].flat()
    return hooks.some(({ command }) => disabled.includes(command))
  })
  const cwd = realpathSync.native(caller.cwd)
  const worktree = locateRepository(caller.cwd, caller.env)
  return [
    switchedOff(layers, ['hooksConfig', 'enabled'], false),
    disabling && `'hooksConfig.disabled' in '${disabling.file}' lists them: take them off it`,
    // In a folder that it does not trust, it skips the user's hooks too.
    worktree && !geminiTrusts(caller, worktree.root, layers.at(-1)!) && geminiDistrust(worktree),
    repository &&
      cwd !== repository.root &&
      `Gemini CLI runs them only when started in '${repository.root}': start it there, or install them with --global`,
  ]
}

function geminiDistrust({ gitDir }: Location): string {
  return existsSync(join(gitDir, ROOT_POINTER))
    ? 'Gemini CLI does not trust this workspace: when it asks, trust the parent folder, which holds them all'
    : 'Gemini CLI does not trust this folder: start it here, and say that you do'
}

/** Of the rules that cover a folder, the one with the longest path decides. */
function geminiTrusts({ env }: Caller, folder: string, user: Settings): boolean {
  if (env.GEMINI_CLI_TRUST_WORKSPACE) return env.GEMINI_CLI_TRUST_WORKSPACE === 'true'
  if (settingIn(user, ['security', 'folderTrust', 'enabled']) === false) return true
  const file = env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || `${dirname(user.file)}/trustedFolders.json`
  const [deciding] = Object.entries(settingIn(readSettings(file), []) ?? {})
    .filter(([path, rule]) => {
      const covered = rule === 'TRUST_PARENT' ? dirname(path) : path
      const real = unlessAbsent(() => realpathSync.native(covered))
      return real !== undefined && isInside(folder, real.replace(/\/$/, ''))
    })
    .sort(([one], [other]) => other.length - one.length)
  return deciding !== undefined && deciding[1] !== 'DO_NOT_TRUST'
}

/** The settings that apply where the caller is, the strongest first and the user's last. */
function layersAt(caller: Caller, agent: AgentName, name: string, localName?: string): Settings[] {
  const { folder, userFolder } = AGENTS[agent]
  const root = locateRepository(caller.cwd, caller.env)?.root
  const names = localName ? [localName, name] : [name]
  const inProject = root ? names.map((each) => join(root, folder, each)) : []
  return [...inProject, join(userFolder(caller.env), name)].map(readSettings)
}

function switchedOff(layers: Settings[], keys: string[], off: boolean): Obstacle {
  const found = findSetting(layers, keys)
  return found?.value === off && `'${keys.join('.')}' is ${off} in '${found.file}': change that`
}
