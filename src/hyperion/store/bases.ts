// The table of bases.
import { Recent } from '../../system/recent.js'
import type { Database } from '../../system/sqlite.js'
import { diskUse } from '../../system/disk-use.js'
import { Base, type BaseRecord } from './base.js'
import { damaged } from './damage.js'
import { packRecord, unpackRecord } from './opaque.js'

export interface BaseRow {
  id: string
  pin: string | null
}

export class Bases {
  private readonly loaded = new Recent<Base>(2)

  constructor(
    private readonly db: Database,
    readonly folder: string,
  ) {}

  get(id: string): Base {
    return this.loaded.get(id, () => {
      const row = this.db.get<{ record: Buffer }>('SELECT record FROM bases WHERE id = ?', id)
      const record = row && unpackRecord<BaseRecord>(row.record)
      if (record) return new Base(this.folder, record)
      throw damaged('base_damaged', `the base '${id}' in '${this.db.file}' is damaged`)
    })
  }

  /** Oldest first. */
  all(): (BaseRow & { isUsed: number })[] {
    return this.db.all(
      `SELECT id, pin, EXISTS (SELECT 1 FROM checkpoints WHERE base = bases.id) AS isUsed
       FROM bases ORDER BY rowid`,
    )
  }

  hasPin(pin: string): boolean {
    return this.db.get('SELECT 1 FROM bases WHERE pin = ?', pin) !== undefined
  }

  /** Its files are written already. */
  add(base: Base): void {
    const { record } = base
    const size = Base.filesOf(this.folder, record.id).reduce((sum, file) => sum + diskUse(file), 0)
    const sql = 'INSERT INTO bases VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING'
    this.db.run(sql, record.id, record.pin, size, packRecord(record))
    this.loaded.set(record.id, base)
  }

  remove(id: string): void {
    this.db.run('DELETE FROM bases WHERE id = ?', id)
  }
}
