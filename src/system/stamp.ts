import { readFileSync, statSync } from 'node:fs'
import { unlessAbsent } from './errors.js'

/** Changes whenever the file does; empty if there is none. For small files that Git replaces. */
export function stampOf(file: string | Buffer): string {
  const stats = unlessAbsent(() => statSync(file, { throwIfNoEntry: false }))
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : ''
}

/** The file's bytes, or undefined if it is absent. */
export function readIfPresent(file: string | Buffer): Buffer | undefined {
  // Asking first spares the cost of an exception, and absence is the usual case.
  return unlessAbsent(() => statSync(file, { throwIfNoEntry: false }) && readFileSync(file))
}

/** As `readIfPresent`, for UTF-8 in a file that is usually there. Node reads that in one step. */
export function readText(file: string): string | undefined {
  return unlessAbsent(() => readFileSync(file, 'utf8'))
}
