// hop.db, and the folder that it is in.
import { chmodSync, existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { exclude, isExcluded } from '../../../git/repository/exclude.js'
import { toCommandError } from '../../../system/errors.js'
import { refuseIfTracked } from '../../../worktree/ignored-folder.js'
import type { Project } from '../../project.js'
import { findDamage, lostTriggers } from '../../store/integrity.js'
import { problem, type Repairable } from './finding.js'

const OPEN_TO_OTHERS = 0o077

export function examineFolder({ repository, folder }: Project): Repairable[] {
  const found: Repairable[] = []
  if (statSync(folder).mode & OPEN_TO_OTHERS) {
    const message = `other users can enter '${folder}'`
    found.push(problem('folder_exposed', message, () => chmodSync(folder, 0o700)))
  }
  if (!existsSync(join(repository.root, '.hop', 'workspaces'))) return found
  if (!isExcluded(repository, '/.hop/')) {
    const message = "'.hop' is not listed in '.git/info/exclude'"
    found.push(problem('folder_not_excluded', message, () => exclude(repository, '/.hop/')))
  }
  try {
    refuseIfTracked(repository, '.hop')
  } catch (error) {
    const { code, message, next } = toCommandError(error)
    found.push(problem(code, message, next))
  }
  return found
}

export function examineDatabase(project: Project): Repairable[] {
  const damage = findDamage(project)
  if (damage.length > 0) return [damaged(project.database.file, damage.join('; '))]
  return lostTriggers(project).map(({ name, restore }) =>
    problem('trigger_missing', `hop.db has lost its safeguard '${name}'`, restore),
  )
}

/** The finding for a damaged hop.db. It has no repair, since prompts are stored nowhere else. */
export function damaged(file: string, how: string): Repairable {
  return problem(
    'database_damaged',
    `'${file}' is damaged: ${how}`,
    `restore it from a backup, or move '${file}*' away and run 'git hop init'; ` +
      "your branch, the workspaces and the code under 'refs/hop/states' all stay",
  )
}
