// Git's `<file>.lock` protocol, taken so that a kill never leaves a lock in the way. The lock is a
// hard link to a draft of the file's next content, and the draft stays until the lock is gone. So
// the draft's inode proves which lock is ours, and no other lock is ever removed.
//
// On a disk without hard links, the lock holds the draft's name instead, which Git never writes.
//
// Callers hold a kernel lock, so that each draft has one user at a time.
import * as fs from 'node:fs'
import { basename } from 'node:path'
import { syncPath, withOpen } from '../../system/durable.js'
import { setTimeout as sleep } from 'node:timers/promises'
import { errorCode, RefusedError } from '../../system/errors.js'
import { readText } from '../../system/read-file.js'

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
      if (!tryLink(this.draft, this.path)) this.createMarked()
      return true
    } catch (error) {
      if (errorCode(error) === 'EEXIST') return false
      throw error
    }
  }

  /** Puts the draft in the file's place, which releases the lock. */
  commit(): void {
    if (this.isMarked()) {
      // The draft has to outlast the lock: it is how the next command learns of a kill.
      copyKeepingTime(this.draft, this.copy)
      syncPath(this.copy)
      fs.renameSync(this.copy, this.file)
    } else {
      fs.renameSync(this.path, this.file)
    }
    this.release()
  }

  /** Removes the draft, and the lock if it is ours. Also clears what a killed process left. */
  release(): void {
    const inode = inodeOf(this.draft)
    if (inode === undefined) return
    if (this.isMarked()) for (const file of [this.copy, this.path]) fs.rmSync(file, { force: true })
    else if (inodeOf(this.path) === inode) fs.rmSync(this.path)
    fs.rmSync(this.draft, { force: true })
  }

  private get copy(): string {
    return `${this.draft}.copy`
  }

  private createMarked(): void {
    withOpen(this.path, 'wx', (fd) => {
      try {
        fs.writeSync(fd, basename(this.draft))
      } catch (error) {
        fs.rmSync(this.path)
        throw error
      }
    })
  }

  /**
   * Whether the lock is ours in the form for disks without hard links: it holds the draft's name.
   */
  private isMarked(): boolean {
    const mark = basename(this.draft)
    const size = fs.lstatSync(this.path, { throwIfNoEntry: false })?.size
    return size === Buffer.byteLength(mark) && readText(this.path) === mark
  }
}

/** A bigint, since as plain numbers two large inodes can be equal. */
function inodeOf(file: string): bigint | undefined {
  return fs.lstatSync(file, { bigint: true, throwIfNoEntry: false })?.ino
}

/** Makes a hard link. False if the disk has none. */
export function tryLink(from: string, to: string): boolean {
  try {
    fs.linkSync(from, to)
    return true
  } catch (error) {
    if (['EPERM', 'ENOTSUP', 'ENOSYS', 'EMLINK', 'EXDEV'].includes(errorCode(error) ?? ''))
      return false
    throw error
  }
}

/** Git tells racy entries by an index's own time, so a copy must not look newer. */
export function copyKeepingTime(from: string, to: string): void {
  const written = (fs.statSync(from).mtimeMs - 0.01) / 1000
  fs.copyFileSync(from, to)
  fs.utimesSync(to, written, written)
}

/** Waits a moment for `lock` to go, or for `attempt` to succeed. Then it refuses, naming the lock. */
export async function awaitLock(lock: string, attempt = () => !fs.existsSync(lock)): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; !attempt(); await sleep(10)) {
    if (Date.now() > deadline) throw lockHeld(lock)
  }
}

export function lockHeld(lock: string): RefusedError {
  return new RefusedError('git_locked', `another Git command holds '${lock}'`, {
    next: 'wait for it to end (if none is running, remove that file), then run the command again',
  })
}
