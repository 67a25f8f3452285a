import { stripVTControlCharacters } from 'node:util'
import stringWidth from 'string-width'

/** Aligns the columns, and leaves out those that are empty. */
export function table(rows: readonly string[][], gap = '  '): string[] {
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

function widthOf(cell: string): number {
  const text = stripVTControlCharacters(cell)
  // string-width is slow to load and to run, and most cells are plain ASCII.
  return /^[ -~]*$/.test(text) ? text.length : stringWidth(text)
}
