// Keeps the journals in the worktree as store.db has them.
import type { Hyperion } from './context.js'
import { unlessDamaged } from './store/damage.js'
import { type Journal, mayBeStashed, stashedFiles, writeJournal } from './store/journal-file.js'

/** Rewrites the checkpoints' journals that are missing or altered. A failure only warns. */
export function rewriteJournals(hyperion: Hyperion, checkpoints: { id: string }[]): void {
  const { store, repository, warnings } = hyperion
  try {
    if (hyperion.mustNotRunGit && mayBeStashed(repository)) return
    const stashed = stashedFiles(repository)
    for (const { id } of checkpoints) {
      const journal = unlessDamaged(() => store.checkpoints.read(id, 'journal'))
      if (journal) writeJournal(repository, journal, stashed)
    }
  } catch (error) {
    const warning = `a journal could not be written: ${(error as Error).message}`
    if (!warnings.includes(warning)) warnings.push(warning)
  }
}

export function updateJournal(hyperion: Hyperion, id: string, change: Partial<Journal>): void {
  const { store } = hyperion
  const old = store.checkpoints.read(id, 'journal')
  const journal = { ...old, ...change }
  if (JSON.stringify(journal) === JSON.stringify(old)) return
  store.unsyncedTransaction(() => store.checkpoints.setJournal(journal))
  rewriteJournals(hyperion, [{ id }])
}
