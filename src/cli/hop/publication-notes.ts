import type { Publication } from '../../hop/store/publications.js'

/** The remarks of a command that did its own job, on how the push went. */
export function publicationNotes(publication: Publication | undefined): string[] {
  if (!publication?.commit || publication.reason === 'not_projected') return []
  const { status, upstream, message, next } = publication
  if (status === 'current') return [`published on '${upstream}'`]
  const headline = status === 'held' ? 'the push is held' : 'warning: not published'
  return [`${headline}: ${message}`, `hint: ${next}`]
}
