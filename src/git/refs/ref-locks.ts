// Git's locks on refs, taken so that a kill never leaves one in the way. Those of a child git could
// not be told from anyone else's: they are empty at first, and name no owner.
//
// One kernel lock covers all our writes to a repository's refs. Each lock of Git's is a hard link to
// a draft, and a symlink beside the draft names it. So whoever gets the kernel lock next finds all
// that a dead process left, with the proof. Drafts stay out of refs/, where Git would read them.
import * as fs from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { errorCode, RefusedError, unlessAbsent } from '../../system/errors.js'
import { withLock } from '../../system/lock.js'
import type { Location } from '../repository/discovery.js'

/** Makes `content` the locked file, which lets go of its lock. */
export type Commit = (file: string, content: string | Buffer) => void

// As long as Git itself waits for packed-refs.
const PATIENCE_MS = 1000

export function withRefLocks<T>(
  location: Location,
  files: readonly string[],
  action: (commit: Commit) => T,
): Promise<T> {
  return withNotes(location, files, async () => {
    const draftFor = (file: string): string => draftAt(location, files.indexOf(file))
    for (const file of files) await lock(location, file, draftFor(file))
    return action((file, content) => {
      fs.writeFileSync(draftFor(file), content, { flush: true })
      fs.renameSync(`${file}.lock`, file)
    })
  })
}

/** For a library that takes the lock itself. No other process may know the ref's name yet. */
export function whileCreatingRef<T>(
  location: Location,
  file: string,
  create: () => Promise<T>,
): Promise<T> {
  return withNotes(location, [file], create, 'new')
}

/** Removes the locks that a killed process of ours left. */
export async function clearOwnRefLocks(location: Location): Promise<void> {
  if (notesIn(location).length > 0) await withNotes(location, [], async () => {})
}

/** Makes a file's folders as Git would: in a shared repository, others may write there too. */
export function makeFoldersFor({ commonDir }: Location, file: string): void {
  const first = fs.mkdirSync(dirname(file), { recursive: true })
  if (first === undefined) return
  const { mode } = fs.statSync(join(commonDir, 'refs'))
  for (let at = dirname(file); at.length >= first.length; at = dirname(at)) fs.chmodSync(at, mode)
}

/** The permissions that Git gives to such files here. */
export function refMode({ commonDir }: Location): number {
  return fs.statSync(join(commonDir, 'refs')).mode & 0o666
}

type NoteKind = 'for' | 'new'

function withNotes<T>(
  location: Location,
  files: readonly string[],
  action: () => Promise<T>,
  kind: NoteKind = 'for',
): Promise<T> {
  return withLock(`${location.commonDir}/refs/`, async () => {
    clear(location)
    try {
      for (const [number, file] of files.entries()) {
        fs.symlinkSync(relative(location.commonDir, file), `${draftAt(location, number)}.${kind}`)
      }
      return await action()
    } finally {
      clear(location)
    }
  })
}

async function lock(location: Location, file: string, draft: string): Promise<void> {
  fs.writeFileSync(draft, '')
  fs.chmodSync(draft, refMode(location))
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(10)) {
    try {
      makeFoldersFor(location, file)
      return fs.linkSync(draft, `${file}.lock`)
    } catch (error) {
      // `git pack-refs` removes the folders that it empties.
      const isTaken = errorCode(error) === 'EEXIST'
      if (!isTaken && errorCode(error) !== 'ENOENT') throw error
      if (Date.now() < deadline) continue
      if (!isTaken) throw error
      throw new RefusedError('git_locked', `another Git command holds '${file}.lock'`, {
        next: 'wait for it to end (if none is running, remove that file), then run the command again',
      })
    }
  }
}

/** From the last, so that a kill here leaves no gap in the numbers. */
function clear(location: Location): void {
  const inodeOf = (file: string): number | undefined => unlessAbsent(() => fs.lstatSync(file))?.ino
  for (const { note, draft, kind } of notesIn(location).reverse()) {
    const file = join(location.commonDir, fs.readlinkSync(note))
    const held = inodeOf(`${file}.lock`)
    // libgit2 links its lock into place. Nobody else locks a ref that does not exist.
    const ours = kind === 'new' ? (inodeOf(file) ?? held) : inodeOf(draft)
    if (held !== undefined && held === ours) fs.unlinkSync(`${file}.lock`)
    fs.rmSync(draft, { force: true })
    fs.unlinkSync(note)
  }
}

function notesIn(location: Location): { note: string; draft: string; kind: NoteKind }[] {
  const notes: ReturnType<typeof notesIn> = []
  for (;;) {
    const draft = draftAt(location, notes.length)
    const kind = (['for', 'new'] as const).find((each) =>
      fs.lstatSync(`${draft}.${each}`, { throwIfNoEntry: false }),
    )
    if (!kind) return notes
    notes.push({ note: `${draft}.${kind}`, draft, kind })
  }
}

function draftAt({ commonDir }: Location, number: number): string {
  return join(commonDir, `hop-ref-draft-${number}`)
}
