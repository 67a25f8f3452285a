// Undoes the user's own `chmod 000`. What is to be replaced must be saved, and so read, first: the
// owner's permission is given back for that, and taken away again if the path is not restored.
// A note in the store's folder lists the paths beforehand, so that the next command can take the
// permission away after a kill.
import { chmodSync, rmSync } from 'node:fs'
import { writeDurably } from '../../system/durable.js'
import { ifVisible } from '../../system/process-state.js'
import { readIfPresent } from '../../system/read-file.js'
import { ancestorsOf, onDisk, type TreePath } from '../../system/tree-path.js'
import { type Change, type Entry } from '../../worktree/files/entry.js'
import { statPath } from '../../worktree/files/read-entry.js'
import type { Hyperion } from '../context.js'
import { packRecord, unpackRecord } from '../store/opaque.js'
import type { Store } from '../store/store.js'

interface Unlocked {
  /** The entry of the kind `unreadable` that the path had, with its mode. */
  locked: Entry
  ino: number
  mode: number
}

/** In the order of unlocking. */
type Note = [TreePath, Unlocked][]

export class UnlockedPaths {
  private readonly paths = new Map<TreePath, Unlocked>()
  private readonly kept = new Set<TreePath>()
  private readonly root: string
  private readonly noteFile: string
  private hasNote = false

  constructor({ repository, store }: Hyperion) {
    this.root = repository.root
    this.noteFile = noteFileOf(store)
  }

  has(path: TreePath): boolean {
    return this.paths.has(path)
  }

  list(): TreePath[] {
    return [...this.paths.keys()]
  }

  /** The unlocked directories above a path, outermost first. */
  above(path: TreePath): TreePath[] {
    return this.paths.size === 0 ? [] : ancestorsOf(path).filter((at) => this.paths.has(at))
  }

  /** The modes that the paths had. */
  lockedModes(): Map<TreePath, number> {
    return new Map([...this.paths].map(([path, { locked }]) => [path, locked.mode]))
  }

  /** `changes` as they appeared before anything was unlocked. */
  asLocked(changes: Change[]): Change[] {
    if (this.paths.size === 0) return changes
    return changes
      .filter(({ path }) => this.above(path).length === 0)
      .map((change) => ({ ...change, after: this.paths.get(change.path)?.locked ?? change.after }))
  }

  /** Unlocks the user's own paths that have become unreadable. Returns whether there were any. */
  unlock(changes: Change[]): boolean {
    const found = changes.flatMap(({ path, before, after }): Note => {
      const isRestorable = before?.kind !== 'unreadable' && before?.kind !== 'oversize'
      if (after?.kind !== 'unreadable' || !isRestorable || this.paths.has(path)) return []
      const unlocked = ifVisible(() => this.planUnlocking(path, after))
      return unlocked ? [[path, unlocked]] : []
    })
    if (found.length === 0) return false
    this.writeNote([...this.paths, ...found])
    const count = this.paths.size
    for (const [path, unlocked] of found) {
      ifVisible(() => {
        chmodSync(onDisk(this.root, path), unlocked.mode)
        this.paths.set(path, unlocked)
      })
    }
    return this.paths.size > count
  }

  /** Leaves these paths unlocked, since a recorded rewrite is to replace them or set their modes. */
  keep(changes: Change[]): void {
    if (this.paths.size === 0) return
    for (const { path } of changes) this.kept.add(path)
    this.writeNote(this.toRelock())
  }

  relock(): void {
    if (!this.hasNote) return
    lockAgain(this.root, this.toRelock())
    rmSync(this.noteFile, { force: true })
  }

  private toRelock(): Note {
    return [...this.paths].filter(([path]) => !this.kept.has(path))
  }

  private writeNote(note: Note): void {
    this.hasNote = true
    writeDurably(this.noteFile, packRecord(note))
  }

  private planUnlocking(path: TreePath, locked: Entry): Unlocked | undefined {
    const stats = statPath(this.root, path)
    if (!stats || stats.isSymbolicLink() || stats.uid !== process.geteuid!()) return undefined
    const mode = locked.mode | (stats.isDirectory() ? 0o500 : 0o400)
    if (mode === locked.mode || (stats.mode & 0o7777) !== locked.mode) return undefined
    return { locked, ino: stats.ino, mode }
  }
}

/** Locks again what a killed restore had unlocked, unless its recorded rewrite needs to read it. */
export function relockAfterKill({ store, repository }: Hyperion): void {
  const bytes = readIfPresent(noteFileOf(store))
  if (!bytes) return
  const planned = new Set(store.log.unfinished()?.intent.steps.map(({ path }) => path))
  const unplanned = (unpackRecord<Note>(bytes) ?? []).filter(([path]) => !planned.has(path))
  lockAgain(repository.root, unplanned)
  rmSync(noteFileOf(store))
}

/** Innermost first. A path that has been replaced, or given another mode, stays as it is. */
function lockAgain(root: string, note: Note): void {
  for (const [path, { locked, ino, mode }] of note.toReversed()) {
    const stats = ifVisible(() => statPath(root, path))
    if (stats?.ino === ino && (stats.mode & 0o7777) === mode)
      chmodSync(onDisk(root, path), locked.mode)
  }
}

function noteFileOf({ folder }: Store): string {
  return `${folder}/unlocked`
}
