import { chmodSync, statSync } from 'node:fs'
import { Database } from '../../system/sqlite.js'
import { Attempts } from './attempts.js'
import { Audit } from './audit.js'
import { Deferrals } from './deferrals.js'
import { EvidenceLog } from './evidence.js'
import { ForgottenStates } from './forgotten.js'
import { Lineages } from './lineage.js'
import { PendingReplays } from './pending-replays.js'
import { PendingWork } from './pending-work.js'
import { Prompts } from './prompts.js'
import { Publications } from './publications.js'
import { Queue } from './queue.js'
import { Reconciliations } from './reconciliations.js'
import { Reviews } from './reviews.js'
import { ATTEMPT_SCHEMA } from './schema/attempt-schema.js'
import { FORMAT_2 } from './schema/format-2.js'
import { FORMAT_3 } from './schema/format-3.js'
import { STATE_SCHEMA } from './schema/state-schema.js'
import { SecretScans } from './secret-scans.js'
import { States } from './states.js'
import { TaskBranches } from './task-branches.js'
import { Worktrees } from './worktrees.js'

export const SCHEMA = STATE_SCHEMA + ATTEMPT_SCHEMA

/** Each entry takes hop.db one format further. A released one is never edited. */
const MIGRATIONS = [SCHEMA, FORMAT_2, FORMAT_3]
const WRITABLE = 0o200

/** The named queries of hop.db, by subject. */
export type HopStore = ReturnType<typeof queriesOf>

const opened = new Map<string, { identity: string; store: Promise<HopStore> }>()

/** hop.db, opened once in each process for as long as it is the same file. */
export function openHopStore(file: string): Promise<HopStore> {
  const known = opened.get(file)
  if (known?.identity === identityOf(file)) return known.store
  unprotectSideFiles(file)
  const store = Database.open(file, MIGRATIONS).then(queriesOf)
  opened.set(file, { identity: identityOf(file), store })
  store.catch(() => opened.delete(file))
  return store
}

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- it defines HopStore
function queriesOf(database: Database) {
  const audit = new Audit(database)
  const states = new States(database, audit)
  return {
    database,
    audit,
    states,
    attempts: new Attempts(database),
    prompts: new Prompts(database, states),
    evidence: new EvidenceLog(database, audit),
    worktrees: new Worktrees(database),
    lineages: new Lineages(database, states),
    replays: new PendingReplays(database, states),
    pending: new PendingWork(database),
    queue: new Queue(database),
    reconciliations: new Reconciliations(database),
    deferrals: new Deferrals(database),
    reviews: new Reviews(database),
    publications: new Publications(database, audit),
    taskBranches: new TaskBranches(database, states, audit),
    secretScans: new SecretScans(database),
    forgotten: new ForgottenStates(database, states, audit),
  }
}

/** Tells a file from one that replaced it. While it is open, its inode cannot be reused. */
function identityOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false })
  return `${stats?.ino}:${stats?.mode}`
}

/** If the database was once opened read-only, SQLite left its `-wal` and `-shm` files read-only. */
function unprotectSideFiles(file: string): void {
  const modeOf = (path: string): number | undefined =>
    statSync(path, { throwIfNoEntry: false })?.mode
  const mode = modeOf(file) ?? 0
  for (const side of mode & WRITABLE ? [`${file}-wal`, `${file}-shm`] : []) {
    if (!((modeOf(side) ?? mode) & WRITABLE)) chmodSync(side, mode)
  }
}

export async function upgradeHopDatabase(file: string): Promise<void> {
  ;(await Database.open(file, MIGRATIONS)).close()
}
