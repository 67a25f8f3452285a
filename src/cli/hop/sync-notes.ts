import type { Published } from '../../hop/publication/publish.js'
import type { Sync } from '../../hop/checkout/obstacles.js'
import type { Synced } from '../../hop/commands/sync.js'
import type { Outcome } from '../command.js'
import { publicationNotes } from './publication-notes.js'

/** The remarks of a command that did its own job, but could not bring the root up to date. */
export function syncNotes(sync: Sync | undefined): string[] {
  if (sync?.status !== 'blocked') return []
  return [`warning: the root is not up to date: ${sync.message}`, `hint: ${sync.next}`]
}

/** Of a command whose own job is the root. */
export function syncOutcome(data: Synced & Published): Outcome {
  return {
    data,
    lines: [`${data.status}: ${data.state.id}`],
    notes: publicationNotes(data.publication),
  }
}
