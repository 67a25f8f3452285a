// Gives agents their access, and takes it back. A file that is shared through Git is never edited.
import { isShared, keepOutOfGit } from '../installed-files.js'
import type { AgentName } from '../agents.js'
import {
  parseSettings,
  readSettings,
  type Settings,
  writeOrDelete,
  writeSettings,
} from '../settings-file.js'
import { sandboxGrant, workspaceGrant } from './agent-grants.js'
import type { Grant, GrantTarget } from './grant.js'

export interface Access {
  agent: AgentName
  folder: string
  /** The setting that names the folder, such as `context.includeDirectories`, and its file. */
  setting: string
  file: string
  /** Set for a sandbox: what its commands can write by this setting. */
  opens?: string
  /** Why Hop does not edit the setting. Set only when the user has to add the folder by hand. */
  manual?: string
}

export interface AccessPlan {
  access: Access[]
  /** The settings files that are to be written, by their paths. */
  edited: Map<string, Settings>
}

/** Works out the edits, so that a refusal comes before any write. */
export async function planAccess(
  target: GrantTarget,
  agents: readonly AgentName[],
  { sandbox }: { sandbox: boolean },
): Promise<AccessPlan> {
  const plan: AccessPlan = { access: [], edited: new Map() }
  for (const agent of agents) {
    for (const grant of grantsOf(agent, target, sandbox)) {
      const { folder, setting, file, opens, own } = grant
      const access = { agent, folder, setting, file, opens, ...own }
      if (await isShared(target.repository, file)) {
        const manual = "the project's settings are shared through Git"
        if (!own) Object.assign(access, { file: grant.userFile, manual }, grant.byHand)
      } else if (!own || own.manual) {
        // An entry of ours from earlier would hide the settings that the user has made since.
        const settings = plan.edited.get(file) ?? readSettings(file)
        const text = parseSettings(settings, own ? grant.remove : grant.add)
        if (text !== settings.text) plan.edited.set(file, { ...settings, text })
      }
      plan.access.push(access)
    }
  }
  return plan
}

export async function giveAccess({ repository }: GrantTarget, plan: AccessPlan): Promise<void> {
  for (const settings of plan.edited.values()) {
    await keepOutOfGit(repository, settings.file)
    writeSettings(settings)
  }
}

/** Takes our entries out of the agent's settings, and returns the files that had any. */
export async function revokeAccess(target: GrantTarget, agent: AgentName): Promise<string[]> {
  const changed = new Set<string>()
  for (const { file, remove } of grantsOf(agent, target, true).reverse()) {
    const settings = readSettings(file)
    const text = parseSettings(settings, remove)
    if (text === settings.text || (await isShared(target.repository, file))) continue
    await writeOrDelete({ ...settings, text }, target.repository)
    changed.add(file)
  }
  return [...changed]
}

function grantsOf(agent: AgentName, target: GrantTarget, sandbox: boolean): Grant[] {
  const grants = [workspaceGrant(agent, target), sandbox ? sandboxGrant(agent, target) : undefined]
  return grants.filter((grant) => grant !== undefined)
}
