/** The candidate that `word` most likely stands for: a slip of the fingers, or its start. */
export function closest(word: string, candidates: readonly string[]): string | undefined {
  const typed = word.toLowerCase().slice(0, 64)
  const letters = typed.replace(/^-+/, '').length
  const [best] = candidates
    .map((candidate) => ({ candidate, slips: slipsBetween(typed, candidate) }))
    .sort((a, b) => a.slips - b.slips)
  if (best && best.slips <= letters / 3) return best.candidate
  return letters > 1 ? candidates.find((candidate) => candidate.startsWith(typed)) : undefined
}

/** How many letters must be added, dropped, changed or swapped with a neighbour. */
function slipsBetween(a: string, b: string): number {
  const table: number[][] = []
  const at = (i: number, j: number): number => (i < 0 || j < 0 ? Math.max(i, j) + 1 : table[i]![j]!)
  for (let i = 0; i < a.length; i++) {
    const row: number[] = (table[i] = [])
    for (let j = 0; j < b.length; j++) {
      const swapped = a[i] === b[j - 1] && a[i - 1] === b[j] ? at(i - 2, j - 2) + 1 : Infinity
      const changed = at(i - 1, j - 1) + (a[i] === b[j] ? 0 : 1)
      row[j] = Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, changed, swapped)
    }
  }
  return at(a.length - 1, b.length - 1)
}
