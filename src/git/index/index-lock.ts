// The lock on an index. Hop and Hyperion each have their own draft of it: see draft-lock.ts.
import { rmSync } from 'node:fs'
import { DraftLock } from '../repository/draft-lock.js'

export type LockOwner = 'hop' | 'hyperion'

/** Where to write the index's next content, before locking. */
export function draftOf(file: string, owner: LockOwner): string {
  return `${file}.${owner}-draft`
}

/** Clears what a killed command left, Git's own lock on the draft included. Returns the draft. */
export function startDraft(file: string, owner: LockOwner): string {
  clearOwnLock(file, owner)
  rmSync(`${draftOf(file, owner)}.lock`, { force: true })
  return draftOf(file, owner)
}

/** Removes the draft, and the lock if it is ours. */
export function clearOwnLock(file: string, owner: LockOwner): void {
  new DraftLock(file, draftOf(file, owner)).release()
}
