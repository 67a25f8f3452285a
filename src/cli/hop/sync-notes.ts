import type { Sync } from '../../hop/root/obstacles.js'

/** The remarks of a command that did its own job, but could not bring the root up to date. */
export function syncNotes(sync: Sync | undefined): string[] {
  if (sync?.status !== 'blocked') return []
  return [`warning: the root is not up to date: ${sync.message}`, `hint: ${sync.next}`]
}
