import { readdirSync } from 'node:fs'
import { describeBackend } from '../../git/backend/backend.js'
import { type Caller, openRepository } from '../../git/repository/repository.js'
import { diskUse } from '../../system/disk-use.js'
import { CommandError, errorCode, unlessAbsent } from '../../system/errors.js'
import type { Hyperion, OpenOptions } from '../context.js'
import { withCheckpoints } from '../open.js'
import { readSettings } from '../settings.js'
import { leftovers } from './gc.js'
import { recoverAttempts } from './recover.js'
import { lostPins, repairStore, setStoreAside } from './repair.js'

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
  /** The watcher that the server or the SDK would use here. */
  changeSource: string | null
  /** What reads and writes Git's objects here, and why. */
  backend: Awaited<ReturnType<typeof describeBackend>>
  checkpoints: number
  diskBytes: number
  /** Files that a crash left, which `gc` removes. */
  leftovers: number
  /** Repositories that rollbacks moved aside. They stay until their owner deletes them. */
  aside: string[]
}

type StoreDiagnosis = Omit<Diagnosis, 'backend'>

const REPAIR = "run 'git hyperion doctor --repair'"
const NO_STORE: StoreDiagnosis = {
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
  options?: OpenOptions,
): Promise<Diagnosis> {
  const repository = openRepository(caller)
  const backend = await describeBackend(repository)
  const run = (): Promise<StoreDiagnosis> =>
    withCheckpoints(
      caller,
      { ...options, watch: true },
      (hyperion) => diagnose(hyperion, repair),
      () => NO_STORE,
    )
  try {
    return { ...(await run()), backend }
  } catch (error) {
    if (!['store_missing', 'database_damaged'].includes(errorCode(error)!)) throw error
    const { code, message } = error as CommandError
    const next = `${REPAIR} to set it aside and start a new one`
    if (!repair)
      return { ...NO_STORE, backend, healthy: false, problems: [{ code, message, next }] }
    const place = await setStoreAside(repository)
    return { ...(await run()), backend, repaired: [`moved the damaged store to '${place}'`] }
  }
}

async function diagnose(hyperion: Hyperion, repair: boolean): Promise<StoreDiagnosis> {
  const { store } = hyperion
  store.check()
  const repaired = repair ? await repairStore(hyperion) : []

  const problems: Problem[] = lostPins(hyperion).map(({ pin }) => ({
    code: 'pin_missing',
    message: `the ref '${pin}' is missing`,
    next: REPAIR,
  }))
  const message = 'a rollback or redo was interrupted'
  if (store.log.unfinished()) problems.push({ code: 'interrupted', message, next: REPAIR })
  const attempts = await recoverAttempts({ ...hyperion, warnings: [] })
  for (const { checkpointId, reason, detail } of attempts) {
    if (!reason || ['promoted', 'not_recorded', 'memory_only', 'backup_dropped'].includes(reason))
      continue
    const discard = `'git hyperion discard ${checkpointId}'`
    const next = repair ? `run ${discard}` : `${REPAIR}, or ${discard}`
    problems.push({ code: reason, message: `${checkpointId}: ${detail}`, next })
  }
  await hyperion.worktree().refresh({ rules: (await readSettings(hyperion)).coverage })
  const aside = store.asideFolder
  return {
    healthy: problems.length === 0,
    problems,
    repaired,
    changeSource: hyperion.worktree().source.name,
    checkpoints: attempts.filter(({ canRehydrate }) => canRehydrate).length,
    diskBytes: diskUse(store.folder),
    leftovers: leftovers(hyperion).length,
    aside: (unlessAbsent(() => readdirSync(aside)) ?? [])
      .map((name) => `${aside}/${name}`)
      .filter((path) => diskUse(path) > 0),
  }
}
