// hop.db, and the folder that it is in.
import { chmodSync, statSync } from 'node:fs'
import { exclude, isExcluded } from '../../../git/repository/exclude.js'
import { toCommandError } from '../../../system/errors.js'
import { refuseIfTracked } from '../../../worktree/ignored-folder.js'
import type { Project } from '../../project.js'
import { SCHEMA } from '../../store/open.js'
import { problem, type Treatable } from './finding.js'

const TRIGGER = /CREATE TRIGGER (\w+)[^]*?; END/g
const OPEN_TO_OTHERS = 0o077

export function examineFolder({ repository, folder }: Project): Treatable[] {
  const found: Treatable[] = []
  if (statSync(folder).mode & OPEN_TO_OTHERS) {
    const message = `other users can enter '${folder}'`
    found.push(problem('folder_exposed', message, () => chmodSync(folder, 0o700)))
  }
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

export function examineDatabase({ database }: Project): Treatable[] {
  const damage = [
    ...database
      .all<{ integrity_check: string }>('PRAGMA integrity_check(3)')
      .flatMap(({ integrity_check: said }) => (said === 'ok' ? [] : said)),
    ...database
      .all<{ table: string; parent: string }>('PRAGMA foreign_key_check')
      .map(({ table, parent }) => `a row of '${table}' names one that '${parent}' lacks`),
  ]
  if (damage.length > 0) return [damaged(database.file, [...new Set(damage)].join('; '))]

  const triggers = database.all<{ sql: string }>(
    "SELECT sql FROM sqlite_schema WHERE type = 'trigger'",
  )
  const present = new Set(triggers.map(({ sql }) => sql))
  return [...SCHEMA.matchAll(TRIGGER)]
    .filter(([sql]) => !present.has(sql))
    .map(([sql, name]) =>
      problem('trigger_missing', `hop.db has lost its safeguard '${name}'`, () =>
        database.transaction(() => database.exec(`DROP TRIGGER IF EXISTS ${name}; ${sql}`)),
      ),
    )
}

/** Nothing can rebuild hop.db, since prompts are stored nowhere else. */
export function damaged(file: string, how: string): Treatable {
  return problem(
    'database_damaged',
    `'${file}' is damaged: ${how}`,
    `restore it from a backup, or move '${file}*' away and run 'git hop init'; ` +
      "your branch, the workspaces and the code under 'refs/hop/states' all stay",
  )
}
