// Keeps the store within its limits of age and size. Active checkpoints that a user asked for stay.
import { statSync, writeFileSync } from 'node:fs'
import { readText } from '../../system/read-file.js'
import { DAY_MS } from '../../system/time.js'
import { quoteList } from '../../system/wording.js'
import type { Hyperion } from '../context.js'
import type { Settings } from '../settings.js'
import type { CheckpointRow } from '../store/checkpoints.js'
import { LARGEST_WHOLE } from '../store/contents.js'
import { dropLargeFiles } from './large-files.js'
import { release } from './free-backups.js'

const LOOK_EVERY_MS = DAY_MS / 24
/** The limit on expiries after one checkpoint, so that taking it stays quick. */
const MAX_EXPIRED_AT_ONCE = 100
/** Steps are many, and a turn can be undone without their checkpoints. */
const STEP_DAYS = 7

export interface Expired {
  /** The ids of the checkpoints that expired. */
  expired: string[]
  /** Large files of which older versions were dropped from automatic checkpoints. */
  dropped: string[]
}

/** No checkpoint expires in its first day. */
export async function expire(
  hyperion: Hyperion,
  { days, maxSize }: Settings['retention'],
  limit = -1,
): Promise<Expired> {
  const { store } = hyperion
  const ago = (count: number): string =>
    new Date(Math.max(0, Date.now() - count * DAY_MS)).toISOString()
  const forget = async (rows: CheckpointRow[]): Promise<string[]> => {
    if (rows.length > 0) await release(hyperion, rows, 'forget')
    return rows.map(({ id }) => id)
  }
  const forgetExcess = (oldestFirst: () => CheckpointRow[]): Promise<string[]> => {
    let excess = store.size() - maxSize
    const tooMany = (excess > 0 ? oldestFirst() : []).filter((row) => {
      const isDue = excess > 0
      excess -= row.size
      return isDue
    })
    return forget(tooMany)
  }
  const { checkpoints } = store
  const tooOld = [
    ...(await forget(checkpoints.expirable(ago(Math.max(1, days)), limit))),
    ...(await forget(checkpoints.stepsBefore(ago(STEP_DAYS), limit))),
  ]
  const dropped = dropLargeFiles(hyperion, maxSize)
  const steps = await forgetExcess(() => checkpoints.stepsBefore(ago(1), limit))
  // If steps are left for the next round, they still go before any other checkpoint.
  const others =
    steps.length === limit ? [] : await forgetExcess(() => checkpoints.expirable(ago(1), limit))
  return { expired: [...tooOld, ...steps, ...others], dropped }
}

/**
 * Runs after each checkpoint, which no failure here may undo. It acts once an hour, and whenever the
 * store has gone over its limit, or further over it by the size of a large file.
 */
export async function expireIfDue(
  hyperion: Hyperion,
  retention: Settings['retention'],
): Promise<void> {
  const { store, warnings } = hyperion
  // The stamp holds the bytes by which the store was still too large after the last expiry.
  const stamp = `${store.folder}/expired`
  const excess = (): number => Math.max(0, store.size() - retention.maxSize)
  const hasGrown = (now: number): boolean => {
    const then = now && Number(readText(stamp))
    return now > (then ? then + LARGEST_WHOLE : 0)
  }
  try {
    const lookedAt = statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0
    if (Date.now() - lookedAt < LOOK_EVERY_MS && !hasGrown(excess())) return
    const { expired, dropped } = await expire(hyperion, retention, MAX_EXPIRED_AT_ONCE)
    if (dropped.length > 0) warnings.push(droppedNote(dropped))
    if (expired.length < MAX_EXPIRED_AT_ONCE) writeFileSync(stamp, String(excess()))
  } catch (error) {
    warnings.push(`old checkpoints could not be expired: ${(error as Error).message}`)
  }
}

export function droppedNote(paths: string[]): string {
  const names = quoteList(paths, Infinity)
  return `dropped older versions of ${names} from automatic checkpoints, to stay within hyperion.maxStoreSize`
}
