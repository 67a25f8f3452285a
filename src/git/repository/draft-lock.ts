// Git's `<file>.lock` protocol, taken so that a kill never leaves a lock in the way. The lock is a
// hard link to a draft of the file's next content, and the draft stays until the lock is gone. So
// the draft's inode proves which lock is ours, and no other lock is ever removed.
//
// Callers hold a kernel lock, so that each draft has one user at a time.
import { existsSync, linkSync, lstatSync, renameSync, rmSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { errorCode, RefusedError } from '../../system/errors.js'

// As long as Git waits for packed-refs. An editor's `git status` holds the index for less.
const PATIENCE_MS = 1000

export class DraftLock {
  readonly path: string

  constructor(
    readonly file: string,
    readonly draft: string,
  ) {
    this.path = `${file}.lock`
  }

  /** False if someone else holds the lock. The draft must exist. */
  take(): boolean {
    try {
      linkSync(this.draft, this.path)
      return true
    } catch (error) {
      if (errorCode(error) === 'EEXIST') return false
      throw error
    }
  }

  /** Makes the draft the file, which lets go of the lock. */
  commit(): void {
    renameSync(this.path, this.file)
    this.release()
  }

  /** Removes the draft, and the lock if it is ours. Also clears what a killed process left. */
  release(): void {
    const draft = lstatSync(this.draft, { throwIfNoEntry: false })
    if (!draft) return
    if (lstatSync(this.path, { throwIfNoEntry: false })?.ino === draft.ino) rmSync(this.path)
    rmSync(this.draft)
  }
}

/** Waits a moment for `lock` to go, or for `attempt` to succeed. Then it refuses, naming the lock. */
export async function awaitLock(lock: string, attempt = () => !existsSync(lock)): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; !attempt(); await sleep(10)) {
    if (Date.now() > deadline) throw lockHeld(lock)
  }
}

export function lockHeld(lock: string): RefusedError {
  return new RefusedError('git_locked', `another Git command holds '${lock}'`, {
    next: 'wait for it to end (if none is running, remove that file), then run the command again',
  })
}
