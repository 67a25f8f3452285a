// `checkpoints/<id>/journal.json`: a checkpoint's public record. It holds no file contents.
import { LowSync, type SyncAdapter } from 'lowdb'
import { requireFormat } from '../../system/errors.js'
import { readText } from '../../system/stamp.js'
import { lostFile } from './damage.js'
import type { Store } from './store.js'

export const JOURNAL_VERSION = 1

/** `redo` is what a rollback or a redo saved of what it replaced. */
export type Origin = 'asked' | 'run' | 'turn-start' | 'turn-end' | 'redo'

export interface Journal {
  version: number
  checkpointId: string
  createdAt: string
  strategy: 'pure-manifest'
  status: 'active' | 'promoted'
  workspaceRoot: string
  gitHead: string | null
  parent: string | null
  origin: Origin
  label: string | null
  agent: string | null
  session: string | null
  ignoredPatterns: string[]
  baseline: { files: number; gitTracked: number }
  dirty: { created: number; modified: number; deleted: number }
}

/** Call `write` on it inside `Log.append`, which makes it durable. */
export function openJournal(store: Store, id: string): LowSync<Journal> {
  const journal = new LowSync(adapterFor(store, id, false), {} as Journal)
  journal.read()
  return journal
}

export function createJournal(store: Store, journal: Journal): void {
  new LowSync(adapterFor(store, journal.checkpointId, true), journal).write()
}

function adapterFor(store: Store, id: string, isNew: boolean): SyncAdapter<Journal> {
  const file = `${store.folderOf(id)}/journal.json`
  return {
    read: () => {
      const text = readText(file)
      const journal = text === undefined ? undefined : parse(text)
      if (typeof journal?.version === 'number')
        requireFormat(journal.version, JOURNAL_VERSION, file)
      const isWhole =
        journal?.checkpointId === id &&
        journal.version === JOURNAL_VERSION &&
        [journal.workspaceRoot, journal.createdAt, journal.status].every(
          (text) => typeof text === 'string',
        ) &&
        typeof journal.dirty?.created === 'number'
      if (!isWhole) throw lostFile('journal', file, text)
      return journal as Journal
    },
    write: (journal) => store.log.writeFile(file, `${JSON.stringify(journal, null, 2)}\n`, isNew),
  }
}

function parse(text: string): Partial<Journal> | undefined {
  try {
    return (JSON.parse(text.replace(/^\ufeff/, '')) as Partial<Journal> | null) ?? undefined
  } catch {
    return undefined
  }
}
