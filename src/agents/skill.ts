// The skill that teaches an agent to use git hop, and the access to workspaces that it needs.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { readConfig } from '../git/repository/config.js'
import type { Caller, Repository } from '../git/repository/repository.js'
import { findRoot } from '../hop/project.js'
import { ensureHome, homeFor } from '../hop/workspaces/pool/home-folder.js'
import { RefusedError } from '../system/errors.js'
import { packageFile } from '../system/package.js'
import { shellWord } from '../system/shell-word.js'
import { type Access, giveAccess, planAccess } from './access/access.js'
import { type AgentName, AGENTS, inHome } from './agents.js'
import { stateOfCopy, withChecksum } from './checksummed-copy.js'
import { isTracked, keepOutOfGit, requireIgnorable, rewriteFile } from './installed-files.js'

export interface InstalledSkill {
  files: string[]
  access: Access[]
}

const SKILL_PATH = 'skills/git-hop/SKILL.md'

export function skillText(): string {
  return readFileSync(packageFile('hooks', 'SKILL.md'), 'utf8')
}

/** The copies that these agents read in a worktree. */
export function skillFilesIn(root: string, agents: readonly AgentName[]): string[] {
  return [...new Set(agents.map((agent) => join(root, AGENTS[agent].skillFolder, SKILL_PATH)))]
}

/** Installs into the user's home. Access to workspaces is not given: that is for each project. */
export async function installGlobalSkill(
  { env }: Caller,
  agents: readonly AgentName[],
): Promise<InstalledSkill> {
  const folders = agents.map((name) => {
    const { folder, skillFolder, userFolder } = AGENTS[name]
    return skillFolder === folder ? userFolder(env) : inHome(env, skillFolder)
  })
  const files = [...new Set(folders)].map((folder) => join(folder, SKILL_PATH))
  for (const file of await outdatedCopies(files)) writeCopy(file)
  return { files, access: [] }
}

/**
 * Installs into the checkout, and lets the agents edit in workspaces. With `sandbox`, it also lets
 * Hop's commands work inside their sandboxes. Refuses before any write.
 */
export async function installProjectSkill(
  caller: Caller,
  agents: readonly AgentName[],
  { sandbox = false } = {},
): Promise<InstalledSkill> {
  const repository = findRoot(caller)
  const project = { repository, config: await readConfig(repository) }
  const files = skillFilesIn(repository.root, agents)
  const outdated = await outdatedCopies(files, repository)
  const target = { env: caller.env, repository, home: homeFor(project, 'workspace') }
  const plan = await planAccess(target, agents, { sandbox })

  // An agent skips a folder that does not exist when it starts.
  if (target.home && plan.access.length > 0) ensureHome(project, 'workspace')
  for (const file of outdated) {
    await keepOutOfGit(repository, file)
    writeCopy(file)
  }
  await giveAccess(target, plan)
  return { files, access: plan.access }
}

/** The copies that are missing or an earlier release's. Refuses one that is edited or tracked. */
async function outdatedCopies(files: string[], repository?: Repository): Promise<string[]> {
  const outdated: string[] = []
  for (const file of files) {
    const state = stateOfCopy(file, skillText())
    if (state === 'installed') continue
    const edited = state === 'edited'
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

function writeCopy(file: string): void {
  rewriteFile(file, withChecksum(file, skillText()), 0o644)
}
