import { type HopStore, SCHEMA } from './open.js'

const TRIGGER = /CREATE TRIGGER (\w+)[^]*?; END/g

export function findDamage({ database }: HopStore): string[] {
  const pages = database
    .all<{ integrity_check: string }>('PRAGMA integrity_check(3)')
    .flatMap(({ integrity_check: said }) => (said === 'ok' ? [] : said))
  const references = database
    .all<{ table: string; parent: string }>('PRAGMA foreign_key_check')
    .map(({ table, parent }) => `a row of '${table}' names one that '${parent}' lacks`)
  return [...new Set([...pages, ...references])]
}

/** The schema's triggers that hop.db lacks, or holds in another form. */
export function lostTriggers({ database }: HopStore): { name: string; restore(): void }[] {
  const triggers = database.all<{ sql: string }>(
    "SELECT sql FROM sqlite_schema WHERE type = 'trigger'",
  )
  const present = new Set(triggers.map(({ sql }) => sql))
  return [...SCHEMA.matchAll(TRIGGER)]
    .filter(([sql]) => !present.has(sql))
    .map(([sql, name]) => ({
      name: name!,
      restore: () =>
        database.transaction(() => database.exec(`DROP TRIGGER IF EXISTS ${name}; ${sql}`)),
    }))
}
