// Expires old checkpoints, then removes whatever nothing needs, leftovers of crashes included.
import { existsSync, readdirSync, rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import { deleteRefs } from '../../git/refs/write.js'
import { gitText } from '../../git/repository/run.js'
import { TEMPORARY_SUFFIX } from '../../system/durable.js'
import { unlessAbsent } from '../../system/errors.js'
import { diskUse } from '../store/disk-use.js'
import { finishInterrupted } from '../restore/interrupted.js'
import { releaseBases, shrink } from '../retention/release.js'
import { expire } from '../retention/expiry.js'
import type { Hyperion } from '../session.js'
import { readSettings } from '../settings.js'
import { PINS, pinsOf } from '../store/base.js'
import { type Store, unlessDamaged } from '../store/store.js'
import { needsOf } from '../verify.js'

export interface Collected {
  /** The ids of the checkpoints that expired. */
  expired: string[]
  freedBytes: number
}

export async function gc(hyperion: Hyperion): Promise<Collected> {
  const { store } = hyperion
  await finishInterrupted(hyperion)
  const before = diskUse(store.folder)
  store.log.settle()
  const expired = await expire(hyperion, (await readSettings(hyperion)).retention)
  await releaseBases(hyperion, false)
  removeUnneededContents(hyperion)
  for (const path of leftovers(store)) rmSync(path, { recursive: true, force: true })
  await removeUnneededPins(hyperion)
  shrink(store)
  return { expired, freedBytes: Math.max(0, before - diskUse(store.folder)) }
}

/** The files that no record refers to. */
export function leftovers(store: Store): string[] {
  const { db, folder } = store
  const named = (sql: string): Set<string> =>
    new Set(db.all<{ name: string }>(sql).map(({ name }) => name))
  const strays = (directory: string, isStray: (name: string) => boolean): string[] =>
    (unlessAbsent(() => readdirSync(directory)) ?? [])
      .filter(isStray)
      .map((name) => join(directory, name))
  const checkpoints = named('SELECT id AS name FROM checkpoints')
  const active = named('SELECT id AS name FROM checkpoints WHERE manifest IS NOT NULL')
  const bases = named('SELECT id AS name FROM bases')
  const large = named('SELECT oid AS name FROM contents WHERE bytes IS NULL')
  const isTemporary = (name: string): boolean => name.endsWith(TEMPORARY_SUFFIX)
  return [
    ...strays(folder, isTemporary),
    ...strays(`${folder}/rewrite`, () => true),
    ...strays(`${folder}/checkpoints`, (id) => !checkpoints.has(id)),
    ...[...checkpoints].flatMap((id) =>
      strays(
        store.folderOf(id),
        (name) => isTemporary(name) || (name === 'manifest.json' && !active.has(id)),
      ),
    ),
    ...strays(`${folder}/bases`, (name) => isTemporary(name) || !bases.has(name.split('.')[0]!)),
    ...strays(`${folder}/contents`, (oid) => !large.has(oid)),
  ]
}

function removeUnneededContents(hyperion: Hyperion): void {
  const { store } = hyperion
  const [needed, listed] = [new Set<string>(), new Set<string>()]
  // What a damaged checkpoint needs is unknown, so all that is as old as it is stays.
  let doubtfulUpTo = 0
  for (const row of store.rows('WHERE manifest IS NOT NULL ORDER BY seq')) {
    const isWhole = unlessDamaged(() => {
      const snapshot = store.snapshotOf(row)
      for (const oid of snapshot.parts()) needed.add(oid)
      for (const [key, list] of needsOf(hyperion, snapshot)) {
        if (!listed.has(key)) for (const { oid } of list()) needed.add(oid)
        listed.add(key)
      }
      return true
    })
    if (!isWhole) doubtfulUpTo = row.seq
  }
  const stored = store.db.all<{ oid: string }>(
    'SELECT oid FROM contents WHERE owner > ?',
    doubtfulUpTo,
  )
  store.db.transaction(() =>
    stored.filter(({ oid }) => !needed.has(oid)).map(({ oid }) => store.contents.remove(oid)),
  )
}

/** Those of this worktree that no base has, and those of worktrees that are gone. */
async function removeUnneededPins({ store, repository }: Hyperion): Promise<void> {
  const pins = (await gitText(repository, ['for-each-ref', '--format=%(refname)', PINS])).split(
    '\n',
  )
  const unneeded = pins.filter((pin) => {
    if (pin.startsWith(pinsOf(repository)))
      return !store.db.get('SELECT 1 FROM bases WHERE pin = ?', pin)
    const owner = pin.slice(PINS.length, -basename(pin).length)
    return owner.startsWith('worktrees/') && !existsSync(join(repository.commonDir, owner))
  })
  if (unneeded.length > 0) await deleteRefs(repository, unneeded)
}
