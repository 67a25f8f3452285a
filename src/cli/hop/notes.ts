// Notes on the two steps that follow a command's own work: updating the root, and pushing.
import type { Sync } from '../../hop/checkout/obstacles.js'
import type { Synced } from '../../hop/commands/sync.js'
import type { Published } from '../../hop/publication/publish.js'
import type { Publication } from '../../hop/store/publications.js'
import type { Outcome } from '../command.js'

export function syncAndPushNotes({ sync, publication }: { sync?: Sync } & Published): string[] {
  return [...syncNotes(sync), ...publicationNotes(publication)]
}

export function syncNotes(sync: Sync | undefined): string[] {
  if (sync?.status !== 'blocked') return []
  const headline = sync.deferred
    ? 'the checkout is busy'
    : 'warning: your checkout is not up to date'
  return [`${headline}: ${sync.message}`, `hint: ${sync.next}`]
}

export function publicationNotes(publication: Publication | undefined): string[] {
  if (!publication?.commit || publication.reason === 'not_projected') return []
  const { status, upstream, message, next } = publication
  if (status === 'current') return [`published on '${upstream}'`]
  const headline = status === 'held' ? 'the push is held' : 'warning: not published'
  return [`${headline}: ${message}`, `hint: ${next}`]
}

/** For `sync` and `sync-git`, whose own job is to update the root. */
export function syncOutcome(data: Synced & Published): Outcome {
  const notes = publicationNotes(data.publication)
  return { data, lines: [`${data.status}: ${data.state.id}`], notes }
}
