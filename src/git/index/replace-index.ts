// The one way in which a worktree's index is replaced. The next index is written as a private
// draft, since a lock that a killed child Git left on the real one could not be proved ours.
import { chmodSync, renameSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { syncPath, TEMPORARY_SUFFIX } from '../../system/durable.js'
import { RaceError } from '../../system/errors.js'
import { statStamp } from '../../system/read-file.js'
import type { Location } from '../repository/discovery.js'
import { awaitLock, copyKeepingTime, DraftLock, tryLink } from '../repository/draft-lock.js'
import { gitFileMode } from '../repository/permissions.js'
import type { IndexFile } from './index-file.js'
import { encodeFile } from './index-format.js'
import { indexFile } from './index-reader.js'
import { type LockOwner, startDraft } from './index-lock.js'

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

const MAX_TRIES = 3

/** Throws `git_locked` if another's lock stays, and `index_busy` if the index keeps changing. */
export async function replaceIndex(
  location: Location,
  owner: LockOwner,
  steps: IndexReplacement,
): Promise<void> {
  const file = indexFile(location)
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const lock = new DraftLock(file, startDraft(file, owner))
    try {
      const stamp = statStamp(file)
      if ((await steps.writeDraft(lock.draft)) === false) return
      if (steps.durable) syncPath(lock.draft)
      await awaitLock(lock.path, () => lock.take())
      await steps.onceLocked?.()
      if (statStamp(file) !== stamp) continue
      await steps.beforeRename?.(lock.draft)
      lock.commit()
      return steps.durable ? syncPath(location.gitDir) : undefined
    } finally {
      lock.release()
    }
  }
  throw new RaceError('index_busy', 'the index keeps changing', { next: 'run the command again' })
}

/** Writes a draft that was made in memory. It gets the time and permissions of the real index. */
export function writeIndex(location: Location, draft: string, index: IndexFile): void {
  const mode = statSync(indexFile(location), { throwIfNoEntry: false })?.mode
  writeFileSync(draft, encodeFile(index), { mode })
  chmodSync(draft, mode ?? gitFileMode(location))
  // A newer time would make Git trust stat data that it now knows to be racy.
  if (index.mtimeMs) utimesSync(draft, new Date(), Math.floor(index.mtimeMs / 1000))
}

/** Keeps an index under a second name. Git replaces an index and never edits it, so a link will do. */
export function keepIndex(file: string, name: string): void {
  if (tryLink(file, name)) return
  copyKeepingTime(file, file + TEMPORARY_SUFFIX)
  renameSync(file + TEMPORARY_SUFFIX, name)
}
