// The checked rewrite: moves a working tree from one known state to another.
//
// Order: check the whole plan; stage and verify all content; let the caller record the intent
// durably; then replace each path atomically. Until the intent is recorded, a failure has touched
// nothing. After it, `resumeRewrite` finishes the work. The caller holds a lock, has saved whatever
// the steps replace, and keeps the intent until `syncRewritten` has returned. With an `Overlap`, the
// staging may end after the intent is recorded, but still before the first write.
import { readHead } from '../git/head.js'
import { syncFileSystem, syncPath } from '../system/durable.js'
import { CommandError, errorCode, isAbsence, RefusedError } from '../system/errors.js'
import { ancestorsOf, onDisk, ROOT, type TreePath } from '../system/tree-path.js'
import { bareEntry, type Change } from './entry.js'
import { statPath } from './look.js'
import { apply } from './rewrite-apply.js'
import {
  checkPlan,
  examinePlan,
  type Pending,
  type Plan,
  realDirectories,
  type Site,
  stepsForLockedDirectories,
} from './rewrite-plan.js'
import { Staging } from './rewrite-staging.js'

export { checkPlan, type Move, type Plan, type Site } from './rewrite-plan.js'

/** Plain data, fit for JSON. */
export interface Intent extends Plan {
  /** The commit that HEAD was at. */
  head: string | null
}

export interface Rewritten {
  /** Paths that someone else changed meanwhile. They were left as they are. */
  skipped: TreePath[]
}

/** Lets another thread stage Git's blobs while the plan is checked and the intent recorded. */
interface Overlap {
  /** The steps whose contents are blobs of the repository. */
  blobs: Change[]
  /** Work that `record` needs. It may be slow, so it comes before the check of the plan. */
  prepare(): Promise<void>
  /** Takes the recorded intent back, since its content could not be staged. Nothing was touched. */
  withdraw(): void
}

const MOST_SYNCED_SINGLY = 100
const GIVE_UP = "run 'doctor --repair' to keep the files as they are now"

export async function rewrite(
  site: Site,
  { steps, moves = [] }: Plan,
  record?: (intent: Intent) => Promise<void> | void,
  overlap?: Overlap,
): Promise<Rewritten> {
  const { repository } = site
  const staging = new Staging(site)
  let pending: Pending[]
  let isRecorded = false
  try {
    if (overlap) await staging.handOver(overlap.blobs).then(overlap.prepare)
    const directories = realDirectories(repository.root)
    pending = checkPlan(site, { steps, moves }, directories)
    const locked = stepsForLockedDirectories(repository.root, steps, directories)
    if (locked.length > 0) pending = pending.concat(checkPlan(site, { steps: locked }))
    await staging.write(pending)
    const bareSteps = steps.concat(locked).map(bareChange)
    await record?.({ head: readHead(repository).commit, steps: bareSteps, moves })
    isRecorded = true
    await staging.finish()
  } catch (error) {
    await staging.clear()
    if (isRecorded) overlap?.withdraw()
    throw error
  }
  return { skipped: apply(site, pending, moves, staging.files) }
}

/** Writes the paths that are still in their before state, and names the rest. */
export async function resumeRewrite(site: Site, intent: Intent): Promise<Rewritten> {
  const { pending, blocked } = examinePlan(site, intent, true)
  const hasWork = pending.some(
    ({ found, after }) => found?.kind !== 'directory' || after?.kind !== 'directory',
  )
  if (hasWork && readHead(site.repository).commit !== intent.head) {
    throw new RefusedError(
      'head_moved',
      'an interrupted rewrite cannot be finished, since HEAD has moved',
      { next: GIVE_UP },
    )
  }
  const staging = new Staging(site)
  await staging.write(pending).catch(async (error: unknown) => {
    await staging.clear()
    if (errorCode(error) !== 'backup_damaged') throw error
    const { code, message, data } = error as CommandError
    throw new CommandError(code, `an interrupted rewrite cannot be finished: ${message}`, {
      next: GIVE_UP,
      data,
    })
  })
  const skipped = apply(site, pending, intent.moves ?? [], staging.files, intent.steps)
  return { skipped: [...new Set([...blocked, ...skipped])].sort() }
}

/** Makes the steps' results survive a power cut. */
export function syncRewritten(root: string, steps: readonly Pick<Change, 'path'>[]): void {
  if (steps.length > MOST_SYNCED_SINGLY) return syncFileSystem(root)
  const paths = new Set(steps.flatMap(({ path }) => [path, ...ancestorsOf(path), ROOT]))
  for (const path of paths) {
    try {
      const stats = statPath(root, path)
      if (stats?.isFile() || stats?.isDirectory()) syncPath(onDisk(root, path))
    } catch (error) {
      if (errorCode(error) === 'EACCES') return syncFileSystem(root)
      if (!isAbsence(error)) throw error
    }
  }
}

function bareChange({ path, before, after }: Change): Change {
  return { path, before: bareEntry(before), after: bareEntry(after) }
}
