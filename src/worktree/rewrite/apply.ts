// The writes of a checked rewrite. Each path is looked at once more just before it is replaced.
import fs from 'node:fs'
import type { ObjectFormat } from '../../git/repository/object-format.js'
import { objectFormatOf } from '../../git/repository/repository.js'
import { errorCode, isAbsence, unlessAbsent } from '../../system/errors.js'
import { swap } from '../../system/swap.js'
import {
  ancestorsOf,
  byPath,
  childOf,
  onDisk,
  parentOf,
  type TreePath,
} from '../../system/tree-path.js'
import { type Change, sameEntry } from '../files/entry.js'
import { writeInPlace } from '../files/mounted-files.js'
import {
  type Directories,
  orUnreadable,
  readEntry,
  realDirectories,
  statPath,
  matchesStat,
} from '../files/read-entry.js'
import { isInTransit, moveDirectory } from './move-directory.js'
import type { Move, Pending, RewriteTarget } from './plan.js'
import { deleteDisplaced, type Staging } from './staging.js'

const OWNER_MAY_WRITE = 0o700

/**
 * Returns the paths that changed since they were checked, which are left as they are. `allSteps`
 * includes those that an interrupted run did, whose emptied directories may still be there.
 */
export function apply(
  target: RewriteTarget,
  pending: Pending[],
  moves: Move[],
  staging: Staging,
  allSteps: Change[] = pending,
): TreePath[] {
  const writer = new Writer(target)
  const steps = pending.toSorted(byPath)
  try {
    for (const step of steps) writer.makeWritable(step)
    for (const move of moves) if (move.direction === 'out') writer.move(move)
    // Removing first, from the inside out, lets a file and a directory trade places.
    for (const step of steps.toReversed()) writer.remove(step)
    if (target.prunesDirectories) writer.prune(allSteps)
    writer.forgetDirectories()
    for (const step of steps) writer.create(step, staging.files.get(step.path))
  } finally {
    staging.inWorktree.remove()
  }
  for (const move of moves) if (move.direction === 'in') writer.move(move)
  for (const step of steps.toReversed()) writer.setMode(step)
  void deleteDisplaced(writer.displaced)
  return [...writer.skipped].sort()
}

class Writer {
  readonly skipped = new Set<TreePath>()
  /** The replaced files, now in the staging folder. */
  readonly displaced: (string | Buffer)[] = []
  private readonly root: string
  private readonly format: ObjectFormat
  private isRealDirectory: Directories
  /**
   * Set when the superuser writes in another user's worktree, whose new files must be that user's.
   */
  private readonly owner: fs.Stats | undefined

  constructor(private readonly target: RewriteTarget) {
    this.root = target.repository.root
    this.format = objectFormatOf(target.repository)
    this.isRealDirectory = realDirectories(this.root)
    const top = process.geteuid?.() === 0 ? fs.statSync(this.root) : undefined
    this.owner = top?.uid ? top : undefined
  }

  forgetDirectories(): void {
    this.isRealDirectory = realDirectories(this.root)
  }

  makeWritable({ path, found }: Pending): void {
    if (found?.kind !== 'directory' || (found.mode & OWNER_MAY_WRITE) === OWNER_MAY_WRITE) return
    if (this.isRealDirectory(path)) fs.chmodSync(this.at(path), found.mode | OWNER_MAY_WRITE)
  }

  move(move: Move): void {
    const { direction, path, parked } = move
    const aside = this.target.aside!
    const [inWorktree, isParked] = [this.stat(path), statPath(aside, parked)]
    const hasBegun = isInTransit(this.target, move)
    if (direction === 'out' && (inWorktree || hasBegun) && !isParked) {
      fs.mkdirSync(onDisk(aside, parentOf(parked)), { recursive: true, mode: 0o700 })
      moveDirectory(this.target, move)
    } else if (direction === 'in' && (isParked || hasBegun)) {
      if (inWorktree || !this.makeParents(path)) this.skipped.add(path)
      else moveDirectory(this.target, move)
    }
    this.forgetDirectories()
  }

  remove({ path, found, after }: Pending): void {
    if (!found || (after && (found.kind === 'directory') === (after.kind === 'directory'))) return
    if (found.kind !== 'directory') {
      if (this.isStill(path, found, this.stat(path)))
        unlessAbsent(() => fs.unlinkSync(this.at(path)))
      else if (statPath(this.root, path)) this.skipped.add(path)
    } else if (
      this.isRealDirectory(path) &&
      !this.removeEmpty(path, this.target.prunesDirectories)
    ) {
      // It holds something that is not ours to delete.
      if (~found.mode & OWNER_MAY_WRITE) fs.chmodSync(this.at(path), found.mode)
    }
  }

  prune(steps: Change[]): void {
    const above = (chosen: Change[]): TreePath[] =>
      chosen.flatMap(({ path }) => [...ancestorsOf(path), path])
    const needed = new Set(above(steps.filter(({ after }) => after)))
    const emptied = new Set(
      steps.filter(({ after }) => !after).flatMap(({ path }) => ancestorsOf(path)),
    )
    for (const directory of [...emptied].sort().reverse()) {
      if (!needed.has(directory) && this.isRealDirectory(directory)) this.removeEmpty(directory)
    }
  }

  create({ path, found, after, isMounted }: Pending, file: string | Buffer | undefined): void {
    if (!after || this.skipped.has(path)) return
    if (!this.makeParents(path)) return void this.skipped.add(path)
    if (after.kind === 'directory') {
      if (!this.makeDirectory(path, OWNER_MAY_WRITE)) this.skipped.add(path)
    } else if (isMounted) {
      if (this.isStill(path, found, this.stat(path))) writeInPlace(this.at(path), file!, after.mode)
      else this.skipped.add(path)
      this.displaced.push(file!)
    } else if (!this.replace(path, found?.kind === 'directory' ? undefined : found, file!)) {
      this.skipped.add(path)
    }
  }

  setMode({ path, after }: Pending): void {
    if (after?.kind === 'directory' && this.isRealDirectory(path))
      fs.chmodSync(this.at(path), after.mode)
  }

  private stat(path: TreePath): fs.Stats | undefined {
    return this.isRealDirectory(parentOf(path)) ? statPath(this.root, path) : undefined
  }

  /** The last look before a path is replaced or removed. */
  private isStill(path: TreePath, found: Pending['found'], stats: fs.Stats | undefined): boolean {
    if (stats && matchesStat(found, stats)) return true
    const { root, format } = this
    return sameEntry(
      found,
      orUnreadable(root, path, () => readEntry(root, path, stats, { format })),
    )
  }

  /** Returns false, leaving the path as it is, unless it still holds what was found there. */
  private replace(path: TreePath, found: Pending['found'], file: string | Buffer): boolean {
    if (this.owner) fs.lchownSync(file, this.owner.uid, this.owner.gid)
    const stats = this.stat(path)
    if (!this.isStill(path, found, stats)) return false
    if (!stats || !unlessAbsent(() => swap(file, this.at(path)))) {
      fs.renameSync(file, this.at(path))
      return true
    }
    // A swap keeps the old file, so even an edit made since that last look is noticed.
    const { ino, size, mtimeMs } = fs.lstatSync(file)
    const isSame = ino === stats.ino && size === stats.size && mtimeMs === stats.mtimeMs
    if (!isSame) swap(file, this.at(path))
    this.displaced.push(file)
    return isSame
  }

  private makeParents(path: TreePath): boolean {
    return (
      Boolean(this.isRealDirectory(parentOf(path))) ||
      ancestorsOf(path).every((above) => this.makeDirectory(above))
    )
  }

  private makeDirectory(path: TreePath, mode?: number): boolean {
    if (this.isRealDirectory(path)) return true
    if (!statPath(this.root, path)) {
      fs.mkdirSync(this.at(path), { mode })
      if (this.owner) fs.lchownSync(this.at(path), this.owner.uid, this.owner.gid)
    }
    this.forgetDirectories()
    return Boolean(this.isRealDirectory(path))
  }

  /** Returns whether the directory is gone. */
  private removeEmpty(path: TreePath, withEmptyChildren = false): boolean {
    for (const name of withEmptyChildren ? fs.readdirSync(this.at(path), 'latin1') : []) {
      const child = childOf(path, name)
      if (statPath(this.root, child)?.isDirectory()) this.removeEmpty(child, true)
    }
    try {
      fs.rmdirSync(this.at(path))
      return true
    } catch (error) {
      if (['ENOTEMPTY', 'EEXIST', 'EBUSY'].includes(errorCode(error)!)) return false
      if (isAbsence(error)) return true
      throw error
    }
  }

  private at(path: TreePath): string | Buffer {
    return onDisk(this.root, path)
  }
}
