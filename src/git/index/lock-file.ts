// Git's own `<file>.lock` protocol. The lock is made by linking a draft that stays until we are
// done, so after a crash the draft's inode proves which lock is ours. No other is ever removed.
//
// Callers hold a kernel lock of their own, so that one draft name has one user at a time.
import { linkSync, lstatSync, renameSync, rmSync } from 'node:fs'
import { errorCode } from '../../system/errors.js'

export type LockOwner = 'hop' | 'hyperion'

export interface GitLock {
  /** Makes the draft the file, and lets go. */
  commit(): void
  /** Lets go, leaving the file as it is. Harmless after `commit`. */
  release(): void
}

/** Where to write the file's next content, before locking. */
export function draftOf(file: string, owner: LockOwner): string {
  return `${file}.${owner}-draft`
}

/** Locks `file` with the draft as its next content. Undefined if someone else holds the lock. */
export function lockWithDraft(file: string, owner: LockOwner): GitLock | undefined {
  try {
    linkSync(draftOf(file, owner), `${file}.lock`)
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return undefined
    throw error
  }
  const release = (): void => clearOwnLock(file, owner)
  return {
    commit: () => {
      renameSync(`${file}.lock`, file)
      release()
    },
    release,
  }
}

/** Clears what a killed command left, Git's own lock on the draft included. Returns the draft's name. */
export function startDraft(file: string, owner: LockOwner): string {
  clearOwnLock(file, owner)
  rmSync(`${draftOf(file, owner)}.lock`, { force: true })
  return draftOf(file, owner)
}

/** Removes the draft, and the lock if it is that draft. Call it before writing a new draft. */
export function clearOwnLock(file: string, owner: LockOwner): void {
  const draft = lstatSync(draftOf(file, owner), { throwIfNoEntry: false })
  if (!draft) return
  if (lstatSync(`${file}.lock`, { throwIfNoEntry: false })?.ino === draft.ino)
    rmSync(`${file}.lock`)
  rmSync(draftOf(file, owner))
}
