// The one way in which a worktree's index is replaced. The next index is written as a private
// draft, since a lock that a killed child Git left on the real one could not be proved ours.
import { copyFileSync, statSync, utimesSync } from 'node:fs'
import { syncPath } from '../../system/durable.js'
import { RaceError } from '../../system/errors.js'
import { stampOf } from '../../system/stamp.js'
import type { Location } from '../repository/discovery.js'
import { awaitLock, DraftLock } from '../repository/draft-lock.js'
import { indexFile } from './index-reader.js'
import { type LockOwner, startDraft } from './lock-file.js'

export interface IndexReplacement {
  /** Writes the next index to `draft`; false leaves the index as it is. Runs again on a race. */
  writeDraft(draft: string): Promise<boolean | void> | boolean | void
  /** Runs under Git's lock, and may still throw to leave the index as it is. */
  onceLocked?(): Promise<unknown>
  /** Runs when nothing else can keep the draft from taking the index's place. */
  beforeRename?(draft: string): Promise<void> | void
  /** For the user's own index, which has to survive a power cut. */
  durable?: boolean
}

const MOST_TRIES = 3

/** Throws `git_locked` if another's lock stays, and `index_busy` if the index keeps changing. */
export async function replaceIndex(
  location: Location,
  owner: LockOwner,
  steps: IndexReplacement,
): Promise<void> {
  const file = indexFile(location)
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const lock = new DraftLock(file, startDraft(file, owner))
    try {
      const stamp = stampOf(file)
      if ((await steps.writeDraft(lock.draft)) === false) return
      if (steps.durable) syncPath(lock.draft)
      await awaitLock(lock.path, () => lock.take())
      await steps.onceLocked?.()
      if (stampOf(file) !== stamp) continue
      await steps.beforeRename?.(lock.draft)
      lock.commit()
      return steps.durable ? syncPath(location.gitDir) : undefined
    } finally {
      lock.release()
    }
  }
  throw new RaceError('index_busy', 'the index keeps changing', { next: 'run the command again' })
}

/** Git tells racy entries by the index's own time, so the copy is not made to look newer. */
export function copyIndex(from: string, to: string): void {
  const written = (statSync(from).mtimeMs - 0.01) / 1000
  copyFileSync(from, to)
  utimesSync(to, written, written)
}
