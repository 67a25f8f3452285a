import { stripVTControlCharacters } from 'node:util'

/** Aligns the columns, and leaves out those that are empty. */
export function table(rows: readonly string[][], gap = '  '): string[] {
  const widthOf = (cell = ''): number => [...stripVTControlCharacters(cell)].length
  const widths: number[] = []
  for (const row of rows) {
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, widthOf(cell))))
  }
  return rows.map((row) =>
    row
      .flatMap((cell, column) =>
        widths[column] ? cell + ' '.repeat(widths[column] - widthOf(cell)) : [],
      )
      .join(gap)
      .trimEnd(),
  )
}
