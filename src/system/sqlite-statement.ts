// A prepared statement that stores and returns values whole. Left to itself, the library ends each
// string at its first NUL, takes a missing parameter for NULL, and returns a blob as a Uint8Array.
import type { DatabaseSyncInstance, StatementSyncInstance } from '@photostructure/sqlite'

export type Value = string | number | Buffer | null
export type Parameters = Value[] | [Record<string, Value>]

/** Matches quotations and comments as well, so that nothing inside them is taken for a parameter. */
const PARAMETER = /'[^']*'|"[^"]*"|--.*|\/\*[^]*?\*\/|(\?|[:@$]\w+)/g

export class Statement {
  /** The name of each parameter in turn, which is '' for a `?`. */
  private readonly names: string[] = []
  private readonly columns: { name: string; isText: boolean }[]
  private readonly prepared: StatementSyncInstance

  /** `connection` must have been opened with `returnArrays`. */
  constructor(
    private readonly connection: DatabaseSyncInstance,
    sql: string,
  ) {
    const positional = replaceParameters(sql, (parameter) => {
      this.names.push(parameter.slice(1))
      return '?'
    })
    this.prepared = connection.prepare(positional)
    this.columns = this.prepared
      .columns()
      .map(({ name, type }) => ({ name, isText: type === 'TEXT' }))
    if (/^\s*(SELECT|WITH)\b/.test(sql) && this.columns.some(({ isText }) => isText)) {
      this.prepared = connection.prepare(this.selectingWholeText(positional))
    }
  }

  get(parameters: Parameters): unknown {
    const [prepared, values] = this.bind(parameters)
    const row = prepared.get(...values)
    return row && this.toObject(row)
  }

  all(parameters: Parameters): unknown[] {
    const [prepared, values] = this.bind(parameters)
    return prepared.all(...values).map((row) => this.toObject(row))
  }

  run(parameters: Parameters): number {
    const [prepared, values] = this.bind(parameters)
    return Number(prepared.run(...values).changes)
  }

  /**
   * Text that holds a NUL, at which `format` stops, comes out as bytes. SQLite keeps the inner
   * query's order, since the outer one neither joins, groups nor sorts.
   */
  private selectingWholeText(sql: string): string {
    const inner = this.columns.map((_, at) => `c${at}`)
    const outer = this.columns.map(({ isText }, at) =>
      isText ? `iif(c${at} = format('%s', c${at}), c${at}, CAST(c${at} AS BLOB))` : `c${at}`,
    )
    return `WITH result (${inner.join()}) AS (${sql}\n) SELECT ${outer.join()} FROM result`
  }

  /** Text that holds a NUL goes in as bytes, through a statement that casts it back. */
  private bind(parameters: Parameters): [StatementSyncInstance, Value[]] {
    const values = this.positionalValues(parameters)
    if (!values.some(holdsNul)) return [this.prepared, values]
    let at = 0
    const casting = replaceParameters(this.prepared.sourceSQL, () =>
      holdsNul(values[at++]) ? 'CAST(? AS TEXT)' : '?',
    )
    const bytes = values.map((value) => (holdsNul(value) ? Buffer.from(value as string) : value))
    return [this.connection.prepare(casting), bytes]
  }

  private positionalValues(parameters: Parameters): Value[] {
    const [first] = parameters
    const named = typeof first === 'object' && !Buffer.isBuffer(first) ? first : undefined
    const fits = named
      ? this.names.every((name) => name in named)
      : this.names.length === parameters.length && !this.names.some(Boolean)
    if (!fits) throw new RangeError(`the parameters do not fit '${this.prepared.sourceSQL}'`)
    return this.names.map((name, at) => (named ? named[name] : (parameters[at] as Value)) ?? null)
  }

  private toObject(row: unknown[]): Record<string, unknown> {
    const object: Record<string, unknown> = {}
    this.columns.forEach(({ name, isText }, at) => {
      const value = row[at]
      if (value instanceof Uint8Array) {
        const bytes = Buffer.from(value.buffer, value.byteOffset, value.length)
        object[name] = isText ? bytes.toString() : bytes
      } else {
        object[name] = value
      }
    })
    return object
  }
}

function replaceParameters(sql: string, replace: (parameter: string) => string): string {
  return sql.replace(PARAMETER, (match, parameter?: string) => (parameter ? replace(match) : match))
}

function holdsNul(value: unknown): boolean {
  return typeof value === 'string' && value.includes('\0')
}
