// The checked rewrite: moves a worktree from one known state to another.
//
// Order: check the whole plan; stage and verify all content; let the caller record the intent
// durably; then replace each path, atomically unless it is a mounted file. Until the intent is
// recorded, a failure has touched nothing. After it, `resumeRewrite` finishes the work. The caller
// holds a lock, has saved whatever the steps replace, and keeps the intent until `syncRewritten`
// has returned.
import { readHead } from '../../git/refs/read.js'
import { syncFileSystem, syncPath } from '../../system/durable.js'
import { CommandError, errorCode, isAbsence, RefusedError } from '../../system/errors.js'
import { ancestorsOf, onDisk, parentOf, ROOT, type TreePath } from '../../system/tree-path.js'
import { bareChange, type Change } from '../files/entry.js'
import { realDirectories, statPath } from '../files/read-entry.js'
import { apply } from './apply.js'
import { topOfMount } from './mounts.js'
import { requireRoomFor } from './move-directory.js'
import {
  checkPlan,
  examinePlan,
  type Pending,
  type Plan,
  type RewriteTarget,
  stepsForReadOnlyDirectories,
} from './plan.js'
import { withRewriteLogged } from './rewrite-log.js'
import { Staging } from './staging.js'

export { checkPlan, type Move, type Plan, type RewriteTarget } from './plan.js'

/** The record of a rewrite, from which another process can finish it. It is stored as JSON. */
export interface Intent extends Plan {
  /** The commit that HEAD was at. */
  head: string | null
}

interface Rewritten {
  /** Paths that someone else changed meanwhile. They were left as they are. */
  skipped: TreePath[]
}

const MAX_SYNCED_SINGLY = 100
const GIVE_UP = "run 'doctor --repair' to keep the files as they are now"

/** `record` may return paths that it has taken out of the intent, which are then skipped. */
export async function rewrite(
  target: RewriteTarget,
  { steps, moves = [] }: Plan,
  record?: (intent: Intent) => Promise<void> | TreePath[] | void,
): Promise<Rewritten> {
  const { repository } = target
  const staging = new Staging(target)
  let pending: Pending[]
  let skipped: Set<TreePath>

  try {
    const directories = realDirectories(repository.root)
    const checked = checkPlan(target, { steps, moves }, directories)
    ;[pending, skipped] = [checked.pending, new Set(checked.changed)]
    const readOnly = stepsForReadOnlyDirectories(repository.root, { steps, moves }, directories)
    if (readOnly.length > 0)
      pending = pending.concat(checkPlan(target, { steps: readOnly }).pending)
    requireRoomFor(target, moves)
    await staging.write(pending, directories)
    const bareSteps = steps
      .concat(readOnly)
      .filter(({ path }) => !skipped.has(path))
      .map(bareChange)
    const withdrawn = await record?.({ head: readHead(repository).commit, steps: bareSteps, moves })
    for (const path of withdrawn ?? []) skipped.add(path)
  } catch (error) {
    staging.clear()
    throw error
  }
  pending = pending.filter(({ path }) => !skipped.has(path))
  const taken = steps.filter(({ path }) => !skipped.has(path))
  const changed = withRewriteLogged(repository, taken, () => apply(target, pending, moves, staging))
  return { skipped: [...skipped, ...changed].sort() }
}

/** Writes the paths that are still in their before state, and names the rest. */
export async function resumeRewrite(target: RewriteTarget, intent: Intent): Promise<Rewritten> {
  const directories = realDirectories(target.repository.root)
  const { pending, blocked } = examinePlan(target, intent, true, directories)
  const hasWork = pending.some(
    ({ found, after }) => found?.kind !== 'directory' || after?.kind !== 'directory',
  )
  if (hasWork && readHead(target.repository).commit !== intent.head) {
    const message = 'an interrupted rewrite cannot be finished, since HEAD has moved'
    throw new RefusedError('head_moved', message, { next: GIVE_UP })
  }
  const staging = new Staging(target)
  await staging.write(pending, directories).catch((error: unknown) => {
    staging.clear()
    if (errorCode(error) !== 'backup_damaged') throw error
    const { code, message, data } = error as CommandError
    throw new CommandError(code, `an interrupted rewrite cannot be finished: ${message}`, {
      next: GIVE_UP,
      data,
    })
  })
  const skipped = withRewriteLogged(target.repository, intent.steps, () =>
    apply(target, pending, intent.moves ?? [], staging, intent.steps),
  )
  return { skipped: [...new Set([...blocked, ...skipped])].sort() }
}

/** Makes the steps' results survive a power cut. */
export function syncRewritten(root: string, steps: readonly Pick<Change, 'path'>[]): void {
  if (steps.length > MAX_SYNCED_SINGLY) return syncFileSystemsOf(root, steps)
  const paths = new Set(steps.flatMap(({ path }) => [path, ...ancestorsOf(path), ROOT]))
  for (const path of paths) {
    try {
      const stats = statPath(root, path)
      if (stats?.isFile() || stats?.isDirectory()) syncPath(onDisk(root, path))
    } catch (error) {
      if (errorCode(error) === 'EACCES') return syncFileSystemsOf(root, steps)
      if (!isAbsence(error)) throw error
    }
  }
}

/** Syncs whole file systems. Others than the root's may be mounted inside the worktree. */
function syncFileSystemsOf(root: string, steps: readonly Pick<Change, 'path'>[]): void {
  const directoryAt = realDirectories(root)
  const synced = new Set<number | undefined>([undefined])
  for (const directory of new Set([ROOT, ...steps.map(({ path }) => parentOf(path))])) {
    try {
      const device = directoryAt(directory)?.dev
      if (!synced.has(device)) syncFileSystem(String(onDisk(root, topOfMount(root, directory))))
      synced.add(device)
    } catch (error) {
      if (errorCode(error) !== 'EACCES' || directory === ROOT) throw error
    }
  }
}
