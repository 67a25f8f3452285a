// Undoes the user's own `chmod 000`. What is to be replaced must be saved, and so read, first: the
// owner's permission is given back for that, and taken away again if the path is not restored.
import { chmodSync } from 'node:fs'
import { ifVisible } from '../../system/process-state.js'
import { ancestorsOf, onDisk, type TreePath } from '../../system/tree-path.js'
import { type Change, type Entry } from '../../worktree/files/entry.js'
import { statPath } from '../../worktree/files/read-entry.js'

interface Unlocked {
  /** The entry of the kind `unreadable` that the path had, with its mode. */
  locked: Entry
  ino: number
  mode: number
}

export class UnlockedPaths {
  private readonly paths = new Map<TreePath, Unlocked>()
  private readonly kept = new Set<TreePath>()

  constructor(private readonly root: string) {}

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
    const count = this.paths.size
    for (const { path, before, after } of changes) {
      const isRestorable = before?.kind !== 'unreadable' && before?.kind !== 'oversize'
      if (after?.kind === 'unreadable' && isRestorable && !this.paths.has(path))
        ifVisible(() => this.unlockOne(path, after))
    }
    return this.paths.size > count
  }

  /** Leaves these paths unlocked, since a recorded rewrite is to replace them or set their modes. */
  keep(changes: Change[]): void {
    for (const { path } of this.paths.size > 0 ? changes : []) this.kept.add(path)
  }

  relock(): void {
    for (const [path, { locked, ino, mode }] of [...this.paths].reverse()) {
      const stats = this.kept.has(path) ? undefined : ifVisible(() => statPath(this.root, path))
      if (stats?.ino === ino && (stats.mode & 0o7777) === mode)
        chmodSync(onDisk(this.root, path), locked.mode)
    }
  }

  private unlockOne(path: TreePath, locked: Entry): void {
    const stats = statPath(this.root, path)
    if (!stats || stats.isSymbolicLink() || stats.uid !== process.geteuid!()) return
    const mode = locked.mode | (stats.isDirectory() ? 0o500 : 0o400)
    if (mode === locked.mode || (stats.mode & 0o7777) !== locked.mode) return
    chmodSync(onDisk(this.root, path), mode)
    this.paths.set(path, { locked, ino: stats.ino, mode })
  }
}
