/**
 * Triggers that keep a table's rows as they were inserted. `INSERT OR REPLACE` deletes without
 * firing delete triggers, so an insert that meets a row on any unique key is refused as well:
 * `clash` is that condition, and must cover every such key.
 */
export function unchangeable(table: string, clash: string): string {
  const refuse = `BEGIN SELECT RAISE(ABORT, '${table} cannot be changed'); END;`
  return `
    CREATE TRIGGER ${table}_no_update BEFORE UPDATE ON ${table} ${refuse}
    CREATE TRIGGER ${table}_no_delete BEFORE DELETE ON ${table} ${refuse}
    CREATE TRIGGER ${table}_no_replace BEFORE INSERT ON ${table}
      WHEN EXISTS (SELECT 1 FROM ${table} WHERE ${clash}) ${refuse}`
}
