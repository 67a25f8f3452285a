import { existsSync, mkdirSync, readdirSync, renameSync } from 'node:fs'
import { readRef } from '../git/head.js'
import { hasObject } from '../git/objects.js'
import { setRef } from '../git/refs.js'
import { type Caller, openRepository } from '../git/repository.js'
import { CommandError, errorCode, unlessAbsent } from '../system/errors.js'
import { newId } from '../system/ids.js'
import { withLock } from '../system/lock.js'
import { diskUse } from './disk-use.js'
import { leftovers } from './gc.js'
import { finishInterrupted } from './interrupted.js'
import { recoverAttempts } from './recover.js'
import {
  closeStores,
  type Hyperion,
  lockOf,
  type SessionOptions,
  withCheckpoints,
} from './session.js'
import { readSettings } from './settings.js'
import { createJournal, JOURNAL_VERSION, openJournal } from './store/journal.js'
import type { Snapshot } from './store/snapshot.js'
import { type CheckpointRow, unlessDamaged } from './store/store.js'
import { Verifier } from './verify.js'

export interface Problem {
  code: string
  message: string
  next: string
}

export interface Diagnosis {
  healthy: boolean
  problems: Problem[]
  /** What `repair` did. */
  repaired: string[]
  /** What a process that stays running would use here. */
  changeSource: string | null
  checkpoints: number
  diskBytes: number
  /** Files that a crash left, which `gc` removes. */
  leftovers: number
  /** Repositories that rollbacks moved aside. They stay until their owner deletes them. */
  aside: string[]
}

const REPAIR = "run 'git hyperion doctor --repair'"
const UNUSED: Diagnosis = {
  healthy: true,
  problems: [],
  repaired: [],
  changeSource: null,
  checkpoints: 0,
  diskBytes: 0,
  leftovers: 0,
  aside: [],
}

/** Repair destroys nothing: what it cannot mend it sets aside, or leaves for `discard`. */
export async function doctor(
  caller: Caller,
  repair = false,
  options?: SessionOptions,
): Promise<Diagnosis> {
  const run = (): Promise<Diagnosis> =>
    withCheckpoints(
      caller,
      { ...options, watch: true },
      (hyperion) => diagnose(hyperion, repair),
      () => UNUSED,
    )
  try {
    return await run()
  } catch (error) {
    if (!['store_missing', 'database_damaged'].includes(errorCode(error)!)) throw error
    const { code, message } = error as CommandError
    if (!repair)
      return {
        ...UNUSED,
        healthy: false,
        problems: [{ code, message, next: `${REPAIR} to set it aside and start a new one` }],
      }
    const shelf = await setStoreAside(openRepository(caller).root)
    return { ...(await run()), repaired: [`moved the damaged store to '${shelf}'`] }
  }
}

async function diagnose(hyperion: Hyperion, repair: boolean): Promise<Diagnosis> {
  const { store } = hyperion
  const { result } = store.db.get<{ result: string }>(
    'SELECT quick_check AS result FROM pragma_quick_check',
  )!
  if (result !== 'ok')
    throw new CommandError('database_damaged', `'${store.db.file}' is damaged: ${result}`, {
      next: REPAIR,
    })
  // Reading the log verifies it.
  store.log.rows()
  const repaired = repair ? await mend(hyperion) : []

  const problems: Problem[] = lostPins(hyperion).map(({ pin }) => ({
    code: 'pin_missing',
    message: `the ref '${pin}' is missing`,
    next: REPAIR,
  }))
  if (store.log.unfinished())
    problems.push({
      code: 'interrupted',
      message: 'a rollback or redo was interrupted',
      next: REPAIR,
    })
  const attempts = await recoverAttempts({ ...hyperion, warnings: [] })
  for (const { checkpointId, reason, detail } of attempts) {
    if (!reason || ['promoted', 'not_recorded', 'memory_only'].includes(reason)) continue
    const discard = `'git hyperion discard ${checkpointId}'`
    problems.push({
      code: reason,
      message: `${checkpointId}: ${detail}`,
      next: repair ? `run ${discard}` : `${REPAIR}, or ${discard}`,
    })
  }
  await hyperion.tree().refresh({ rules: (await readSettings(hyperion)).coverage })
  const aside = `${store.folder}/aside`
  return {
    healthy: problems.length === 0,
    problems,
    repaired,
    changeSource: hyperion.tree().source.name,
    checkpoints: attempts.filter(({ canRehydrate }) => canRehydrate).length,
    diskBytes: diskUse(store.folder),
    leftovers: leftovers(store).length,
    aside: (unlessAbsent(() => readdirSync(aside)) ?? [])
      .map((name) => `${aside}/${name}`)
      .filter((path) => diskUse(path) > 0),
  }
}

async function mend(hyperion: Hyperion): Promise<string[]> {
  const { store, repository } = hyperion
  const done: string[] = []
  try {
    if (await finishInterrupted({ ...hyperion, warnings: done })) store.log.settle()
  } catch (error) {
    if (!(error instanceof CommandError)) throw error
    const { saved } = store.log.unfinished()!
    store.log.markFinished()
    done.push(
      `gave up an interrupted restore (${error.message}); the tree from before it is ${saved}`,
    )
  }
  for (const { pin, commit } of lostPins(hyperion)) {
    if (!(await hasObject(repository, commit))) continue
    await setRef(repository, pin, commit)
    done.push(`restored the ref '${pin}'`)
  }
  const verifier = new Verifier(hyperion)
  for (const row of store.rows('WHERE manifest IS NOT NULL ORDER BY seq')) {
    const snapshot = unlessDamaged(() => store.snapshotOf(row))
    if (!snapshot) continue
    if (mendJournal(hyperion, row, snapshot)) done.push(`rewrote the journal of ${row.id}`)
    for (const { path, oid } of await verifier.lossesOf(snapshot).catch(() => [])) {
      const isMended =
        store.contents.condition(oid) !== 'intact' &&
        store.contents.putFile(repository.root, path, row.seq)?.oid === oid
      if (isMended) store.contents.retain(oid)
      if (isMended) done.push(`saved a lost backup of ${row.id} again, from the tree`)
    }
  }
  return done
}

/** Returns whether the journal was lost, or named another place. */
function mendJournal(
  { store, repository }: Hyperion,
  row: CheckpointRow,
  snapshot: Snapshot,
): boolean {
  const journal = unlessDamaged(() => openJournal(store, row.id))
  if (journal?.data.workspaceRoot === repository.root) return false
  const { createdAt, origin, label, agent, session } = row
  store.log.append(() => {
    if (journal) return journal.update((data) => (data.workspaceRoot = repository.root))
    createJournal(store, {
      ...{
        version: JOURNAL_VERSION,
        checkpointId: row.id,
        createdAt,
        origin,
        label,
        agent,
        session,
      },
      ...{
        strategy: 'pure-manifest',
        status: 'active',
        workspaceRoot: repository.root,
        parent: null,
      },
      gitHead: snapshot.manifest.head.commit,
      ignoredPatterns: unlessDamaged(() => store.coverageOf(snapshot).settings.skip) ?? [],
      baseline: {
        files: snapshot.manifest.files,
        gitTracked: unlessDamaged(() => snapshot.base.index().count) ?? 0,
      },
      dirty: { created: 0, modified: 0, deleted: 0 },
    })
  })
  return true
}

function lostPins({ store, repository }: Hyperion): { pin: string; commit: string }[] {
  const sql = `SELECT DISTINCT pin, record ->> 'commit' AS "commit" FROM bases WHERE pin IS NOT NULL AND id IN (SELECT base FROM checkpoints)`
  return store.db
    .all<{ pin: string; commit: string }>(sql)
    .filter(({ pin, commit }) => readRef(repository, pin) !== commit)
}

async function setStoreAside(root: string): Promise<string> {
  const folder = `${root}/.hyperion`
  const shelf = `${folder}/aside/${newId('store-')}`
  await closeStores(root)
  await withLock(lockOf(folder), () => {
    mkdirSync(shelf, { recursive: true, mode: 0o700 })
    for (const name of [
      'checkpoints',
      'bases',
      'contents',
      'store.db-wal',
      'store.db-shm',
      'store.db',
      'created',
    ]) {
      if (existsSync(`${folder}/${name}`)) renameSync(`${folder}/${name}`, `${shelf}/${name}`)
    }
  })
  return shelf
}
