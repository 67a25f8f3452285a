import { readFileSync, statSync } from 'node:fs'
import { unlessAbsent } from './errors.js'

/** A cache key from the stat data of a file that Git replaces whole; empty if it is absent. */
export function statStamp(file: string | Buffer): string {
  const stats = unlessAbsent(() => statSync(file, { throwIfNoEntry: false }))
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : ''
}

/** A device counts as absent: Claude Code's sandbox mounts /dev/null where a file must not be made. */
export function readIfPresent(file: string | Buffer): Buffer | undefined {
  return unlessAbsent(() => {
    // A stat first spares the cost of an exception, and absence is the usual case.
    const stats = statSync(file, { throwIfNoEntry: false })
    return stats && !stats.isCharacterDevice() ? readFileSync(file) : undefined
  })
}

/** The file's text, or undefined if it is absent. Faster for a file that is usually there. */
export function readText(file: string): string | undefined {
  return unlessAbsent(() => readFileSync(file, 'utf8'))
}
