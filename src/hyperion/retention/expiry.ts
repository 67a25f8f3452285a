// Automatic checkpoints and audit records expire. One that somebody asked for never does.
import { statSync, writeFileSync } from 'node:fs'
import { DAY_MS } from '../../system/time.js'
import { release } from './release.js'
import type { Hyperion } from '../session.js'
import type { Settings } from '../settings.js'

const LOOK_EVERY_MS = DAY_MS / 24
/** So that no checkpoint waits long for it. */
const MOST_AT_ONCE = 100

/** Oldest first, and none in its first day. Returns the ids. */
export async function expire(
  hyperion: Hyperion,
  { days, maxSize }: Settings['retention'],
  most = -1,
): Promise<string[]> {
  const { store } = hyperion
  const ago = (count: number): string =>
    new Date(Math.max(0, Date.now() - count * DAY_MS)).toISOString()
  const candidates = store.rows(
    "WHERE (origin != 'asked' OR manifest IS NULL) AND createdAt < ? ORDER BY seq LIMIT ?",
    ago(1),
    most,
  )
  let size = store.db.get<{ size: number }>('SELECT total(size) AS size FROM checkpoints')!.size
  const expired = candidates.filter((row) => {
    const isDue = row.createdAt < ago(days) || size > maxSize
    if (isDue) size -= row.size
    return isDue
  })
  if (expired.length > 0) await release(hyperion, expired, true)
  return expired.map(({ id }) => id)
}

/** Runs after each checkpoint, which no failure here may undo. */
export async function expireIfDue(
  hyperion: Hyperion,
  retention: Settings['retention'],
): Promise<void> {
  const stamp = `${hyperion.store.folder}/expired`
  if (Date.now() - (statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0) < LOOK_EVERY_MS)
    return
  try {
    if ((await expire(hyperion, retention, MOST_AT_ONCE)).length < MOST_AT_ONCE)
      writeFileSync(stamp, '')
  } catch (error) {
    hyperion.warnings.push(`old checkpoints could not be expired: ${(error as Error).message}`)
  }
}
