import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Caller, openRepository } from '../git/repository/repository.js'
import { digest } from '../system/digest.js'
import { RefusedError } from '../system/errors.js'
import { packageFile } from '../system/package.js'
import { shellWord } from '../system/shell-word.js'
import { readIfPresent } from '../system/stamp.js'
import { type AgentName, AGENTS } from './agents.js'
import { isTracked, keepOutOfGit, rewriteFile } from './guest-files.js'
import { type Scope, userFolder } from './hook-settings.js'

const SEAL = /\n<!-- Installed by git hop: \w+ -->\n$/

export function skillText(): string {
  return readFileSync(packageFile('hooks', 'SKILL.md'), 'utf8')
}

/** Returns the files. An earlier release's copy is replaced, but never one that someone edited. */
export async function installSkill(
  caller: Caller,
  agents: readonly AgentName[],
  scope: Scope,
): Promise<string[]> {
  const repository = scope === 'project' ? openRepository(caller) : undefined
  const files = [...new Set(agents.map((agent) => AGENTS[agent].skillFolder))].map((folder) => {
    const top = repository ? join(repository.root, folder) : userFolder(caller.env, folder)
    return join(top, 'skills', 'git-hop', 'SKILL.md')
  })
  const stale = files.filter((file) => contentOf(file)?.replace(SEAL, '') !== skillText())
  for (const file of stale) {
    const present = contentOf(file)
    const edited = present !== undefined && present !== sealed(present.replace(SEAL, ''))
    if (!edited && !(repository && (await isTracked(repository, file)))) continue
    throw new RefusedError('skill_edited', `'${file}' ${edited ? 'was edited' : 'is tracked'}`, {
      next: `keep it, or replace it with 'git hop skill print > ${shellWord(file)}'`,
    })
  }
  for (const file of stale) {
    if (repository) await keepOutOfGit(repository, file)
    rewriteFile(file, sealed(skillText()), 0o644)
  }
  return files
}

function contentOf(file: string): string | undefined {
  return readIfPresent(file)?.toString().replaceAll('\r\n', '\n')
}

/** The digest tells a later install that the text is still as it was written. */
function sealed(text: string): string {
  return `${text}\n<!-- Installed by git hop: ${digest(text).slice(0, 16)} -->\n`
}
