// The skill that teaches an agent to use git hop, and the access to workspaces that it needs.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { readConfig } from '../git/repository/config.js'
import type { Caller, Repository } from '../git/repository/repository.js'
import { findRoot } from '../hop/project.js'
import { ensureHome, homeFor } from '../hop/workspaces/pool/home-folder.js'
import { digest } from '../system/digest.js'
import { RefusedError } from '../system/errors.js'
import { packageFile } from '../system/package.js'
import { shellWord } from '../system/shell-word.js'
import { readIfPresent } from '../system/read-file.js'
import { type AgentName, AGENTS } from './agents.js'
import { isTracked, keepOutOfGit, requireIgnorable, rewriteFile } from './installed-files.js'
import { userFolder, writeSettings } from './settings-file.js'
import { type Access, type AccessPlan, planAccess } from './workspace-access.js'

export interface InstalledSkill {
  files: string[]
  access: Access[]
}

const CHECKSUM_LINE = /\n<!-- Installed by git hop: \w+ -->\n$/

export function skillText(): string {
  return readFileSync(packageFile('hooks', 'SKILL.md'), 'utf8')
}

/** Installs into the user's home. Access to workspaces is not given: that is for each project. */
export async function installGlobalSkill(
  { env }: Caller,
  agents: readonly AgentName[],
): Promise<InstalledSkill> {
  const files = skillFiles(agents, (folder) => userFolder(env, folder))
  for (const file of await outdatedCopies(files))
    rewriteFile(file, withChecksum(skillText()), 0o644)
  return { files, access: [] }
}

/** Installs into the checkout, and lets the agents edit in workspaces. Refuses before any write. */
export async function installProjectSkill(
  caller: Caller,
  agents: readonly AgentName[],
): Promise<InstalledSkill> {
  const repository = findRoot(caller)
  const project = { repository, config: await readConfig(repository) }
  const files = skillFiles(agents, (folder) => join(repository.root, folder))
  const outdated = await outdatedCopies(files, repository)
  const home = homeFor(project, 'workspace')
  const plans: AccessPlan[] = []
  for (const agent of agents) {
    const plan = home && (await planAccess(caller.env, repository, agent, home))
    if (plan) plans.push(plan)
  }

  // An agent skips a folder that does not exist when it starts.
  if (plans.length > 0) ensureHome(project, 'workspace')
  for (const file of outdated) {
    await keepOutOfGit(repository, file)
    rewriteFile(file, withChecksum(skillText()), 0o644)
  }
  for (const settings of plans.flatMap(({ edited }) => edited ?? [])) {
    await keepOutOfGit(repository, settings.file)
    writeSettings(settings)
  }
  return { files, access: plans.map(({ access }) => access) }
}

function skillFiles(agents: readonly AgentName[], locate: (folder: string) => string): string[] {
  const folders = new Set(agents.map((agent) => AGENTS[agent].skillFolder))
  return [...folders].map((folder) => join(locate(folder), 'skills', 'git-hop', 'SKILL.md'))
}

/** The copies that are missing or an earlier release's. Refuses one that is edited or tracked. */
async function outdatedCopies(files: string[], repository?: Repository): Promise<string[]> {
  const outdated: string[] = []
  for (const file of files) {
    const present = readIfPresent(file)?.toString().replaceAll('\r\n', '\n')
    const text = present?.replace(CHECKSUM_LINE, '')
    if (text === skillText()) continue
    const edited = text !== undefined && present !== withChecksum(text)
    if (edited || (repository && (await isTracked(repository, file)))) {
      throw new RefusedError('skill_edited', `'${file}' ${edited ? 'was edited' : 'is tracked'}`, {
        next: `keep it, or replace it with 'git hop skill print > ${shellWord(file)}'`,
      })
    }
    if (repository) await requireIgnorable(repository, file)
    outdated.push(file)
  }
  return outdated
}

/** Ends a copy with its checksum, by which a later install can tell whether the user edited it. */
function withChecksum(text: string): string {
  return `${text}\n<!-- Installed by git hop: ${digest(text).slice(0, 16)} -->\n`
}
