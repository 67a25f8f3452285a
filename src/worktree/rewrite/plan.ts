// What a rewrite is to do, and the check of the whole of it before the first write.
import { accessSync, constants, readdirSync } from 'node:fs'
import { objectFormatOf, type Repository } from '../../git/repository/repository.js'
import { RefusedError } from '../../system/errors.js'
import { lazy } from '../../system/lazy.js'
import {
  ancestorsOf,
  childOf,
  isWithin,
  onDisk,
  parentOf,
  pathText,
  ROOT,
  type TreePath,
} from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { type Change, type Entry, hasContent, sameEntry } from '../files/entry.js'
import { canWriteInPlace, mountPointsIn } from '../files/mounted-files.js'
import {
  type Directories,
  orUnreadable,
  readEntry,
  realDirectories,
  type StatEntry,
  statPath,
  matchesStat,
} from '../files/read-entry.js'
import { isSafePath } from '../files/safe-path.js'
import { unlessUnreadable } from '../files/unreadable.js'

/** An entry's raw bytes: whole, in pieces, or in a file. A temporary file goes once it is staged. */
export type Content =
  Buffer | { pieces: Iterable<Buffer> } | { file: string | Buffer; isTemporary?: boolean }

export interface RewriteTarget {
  repository: Repository
  /** A private folder, best on the worktree's mount. One rewrite at a time may use it. */
  staging: string
  /** Finds an entry's bytes. The rewrite checks them against the entry's id. */
  content(entry: Entry, path: TreePath): Promise<Content | undefined>
  /** As Git does: emptied parents go, and a directory of deleted files may become a file. */
  prunesDirectories?: boolean
  /** Skips the files that have changed since the plan was made, in place of refusing the plan. */
  skipsChanged?: boolean
  /** The folder that moves lead to and from. */
  aside?: string
}

/** A directory that leaves the worktree whole, before the steps; or returns to it, after them. */
export interface Move {
  direction: 'out' | 'in'
  path: TreePath
  /** Its place under `RewriteTarget.aside`. */
  parked: TreePath
}

export interface Plan {
  steps: Change[]
  moves?: Move[]
}

/** A step still to do, with what was at its path when it was checked. */
export interface Pending extends Change {
  found: StatEntry | undefined
  /** A mounted file cannot be renamed over, and is written in place. */
  isMounted: boolean
}

interface Examined {
  pending: Pending[]
  /** Paths that match neither `before` nor `after`, or that have something unsaved in their way. */
  blocked: TreePath[]
  /** The files that are skipped, under `skipsChanged`. */
  changed: TreePath[]
  /** The blocked paths that are mounted files, and cannot be written in place. */
  mounted: TreePath[]
}

/** Refuses a plan that would overwrite what it does not know, or write outside the worktree. */
export function checkPlan(
  target: RewriteTarget,
  plan: Plan,
  directories?: Directories,
): Pick<Examined, 'pending' | 'changed'> {
  const { pending, changed, blocked, mounted } = examinePlan(target, plan, false, directories)
  if (blocked.length === 0) return { pending, changed }
  const paths = (mounted.length > 0 ? mounted : blocked).map(pathText)
  if (mounted.length > 0) {
    const message = `${quoteList(paths)} is a mount point, and cannot be replaced or removed`
    throw new RefusedError('mount_point', message, {
      next: 'run the command where that file is not mounted, or leave it out by naming other paths',
      data: { paths },
    })
  }
  throw new RefusedError('path_in_the_way', `${quoteList(paths)} would be overwritten`, {
    next: 'move what is there out of the way, then run the command again',
    data: { paths },
  })
}

/** With `resuming`, the states that an interrupted step leaves count as its before state. */
export function examinePlan(
  target: RewriteTarget,
  plan: Plan,
  resuming: boolean,
  isRealDirectory = realDirectories(target.repository.root),
): Examined {
  const { root } = target.repository
  const format = objectFormatOf(target.repository)
  const { steps, moves = [] } = plan
  refuseUnsafePaths(target, plan)
  const planned = new Map(steps.map((step) => [step.path, step]))
  const leaving = moves
    .filter(({ direction, parked }) => direction === 'out' && !statPath(target.aside!, parked))
    .map(({ path }) => path)
  const hasLeft = (path: TreePath): boolean => leaving.some((moved) => isWithin(path, moved))

  const removedInodes = lazy(
    () => new Set(steps.filter(({ after }) => !after).map(({ path }) => statPath(root, path)?.ino)),
  )

  const mountPoints = lazy(() => new Set(mountPointsIn(root)))

  const wouldBeEmpty = (directory: TreePath): boolean =>
    readdirSync(onDisk(root, directory), 'latin1').every((name) => {
      const path = childOf(directory, name)
      const isRemoved = planned.has(path) && !planned.get(path)?.after
      if (hasLeft(path) || !statPath(root, path)?.isDirectory()) return isRemoved || hasLeft(path)
      return (isRemoved || target.prunesDirectories) && wouldBeEmpty(path)
    })
  const hasRoomAbove = (path: TreePath): boolean => {
    if (isRealDirectory(parentOf(path))) return true
    const first = ancestorsOf(path).find((above) => !isRealDirectory(above))
    if (first === undefined || hasLeft(first)) return true
    const step = planned.get(first)
    return step ? (step.after?.kind ?? 'directory') === 'directory' : !statPath(root, first)
  }

  const examined: Examined = { pending: [], changed: [], blocked: [], mounted: [] }
  const examine = (step: Change): void => {
    const { path, before, after } = step
    const atPath = isRealDirectory(parentOf(path)) && !hasLeft(path) && statPath(root, path)
    // Where case is folded, a name to be created may lead to the file that another step removes.
    const stats = atPath && (before || !removedInodes().has(atPath.ino)) ? atPath : undefined
    const found =
      stats && matchesStat(before, stats)
        ? before
        : orUnreadable(root, path, () => readEntry(root, path, stats, { format }))
    const isDirectory = found?.kind === 'directory'
    if (sameEntry(found, after) && !isDirectory) return
    if (isDirectory && target.prunesDirectories && !after) return
    const isKnown =
      sameEntry(found, before) ||
      // A directory has no content to lose, and its mode is set last.
      (isDirectory && (after?.kind === 'directory' || before?.kind === 'directory')) ||
      (isDirectory && target.prunesDirectories && !before) ||
      (resuming && isHalfway(step, found))
    // Anything else that is unknown is an uncovered path in the way, which no retry would clear.
    const isChangedFile =
      !isKnown && (hasContent(before) || (hasContent(found) && hasContent(after)))
    if (isChangedFile && target.skipsChanged) return void examined.changed.push(path)
    const hasRoom =
      !after ||
      (hasRoomAbove(path) && (!isDirectory || after.kind === 'directory' || wouldBeEmpty(path)))
    const isMounted = found !== undefined && !isDirectory && mountPoints().has(path)
    const isStuck = isMounted && !canWriteInPlace(onDisk(root, path), after)
    if (isStuck) examined.mounted.push(path)
    if (isKnown && hasRoom && !isStuck)
      examined.pending.push({ path, before, after, found, isMounted })
    else examined.blocked.push(path)
  }
  for (const step of steps) {
    // A directory that has become unreadable must not keep an interrupted rewrite from ending.
    if (!resuming) examine(step)
    else if (!unlessUnreadable(() => examine(step) ?? true)) examined.blocked.push(step.path)
  }
  for (const { direction, path, parked } of moves) {
    const isFreed = hasLeft(path) || (planned.has(path) && !planned.get(path)?.after)
    const isTaken = !hasRoomAbove(path) || (statPath(root, path) && !isFreed)
    if (direction === 'in' && statPath(target.aside!, parked) && isTaken)
      examined.blocked.push(path)
  }
  return examined
}

/** Steps that give read-only directories their mode back, after the rewrite has made them writable. */
export function stepsForReadOnlyDirectories(
  root: string,
  { steps, moves = [] }: Plan,
  directoryAt: Directories,
): Change[] {
  const parents = new Set([...steps, ...moves].map(({ path }) => parentOf(path)))
  for (const { path } of steps) parents.delete(path)
  parents.delete(ROOT)
  const user = process.geteuid?.()
  return [...parents].flatMap((path) => {
    const stats = directoryAt(path)
    if (stats && stats.uid !== user) accessSync(onDisk(root, path), constants.W_OK)
    if (!stats || stats.mode & 0o200) return []
    const entry = readEntry(root, path, stats)
    return [{ path, before: entry, after: entry }]
  })
}

/** Whether a kill came as a file and a directory traded places, or a power cut emptied the file. */
function isHalfway({ before, after }: Change, found: StatEntry | undefined): boolean {
  if (found) return found.kind === 'file' && found.size === 0 && after?.kind === 'file'
  return before?.kind === 'directory' || after?.kind === 'directory'
}

function refuseUnsafePaths(
  { prunesDirectories }: RewriteTarget,
  { steps, moves = [] }: Plan,
): void {
  const withoutGit = (path: TreePath): TreePath => path.replace(/\/\.git$/, '') as TreePath
  const unsafe = [
    ...steps
      .filter(({ path, before, after }) => {
        const isGitfile = (after ?? before)?.kind === 'gitfile'
        const linksModules =
          prunesDirectories && after?.kind === 'symlink' && /^\.gitmodules$/i.test(path)
        return linksModules || !isSafePath(isGitfile ? withoutGit(path) : path)
      })
      .map(({ path }) => path),
    ...moves
      .flatMap(({ path, parked }) => [path, parked])
      .filter((path) => !isSafePath(withoutGit(path))),
  ].map(pathText)
  if (unsafe.length === 0) return
  throw new RefusedError('unsafe_path', `refusing to write the unsafe path ${quoteList(unsafe)}`, {
    next: 'the stored state is damaged or hostile; choose another',
    data: { paths: unsafe },
  })
}
