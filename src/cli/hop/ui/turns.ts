// Hyperion's turns and their diffs, in the form that the page draws.
import { setTimeout as sleep } from 'node:timers/promises'
import { totalOf } from '../../../hop/views/diff-total.js'
import {
  MAX_FILES,
  type ShownDiff,
  type ShownFile,
  shownHunks,
} from '../../../hop/views/report-diffs.js'
import type { PathDiff } from '../../../hyperion/commands/diff.js'
import {
  describeTurn,
  diffTurn,
  findTurn,
  type Turn,
  turnToRedo,
} from '../../../hyperion/commands/turns.js'
import { type Hyperion, withCheckpoints } from '../../../hyperion/open.js'
import type { TurnRow } from '../../../hyperion/store/turns.js'
import { adoptOlderTurns } from '../../../hyperion/turns/older-turns.js'
import type { Context } from '../../command.js'
import { OMISSIONS } from '../../hyperion/diff.js'
import type { Parts } from '../../report/parts.js'

const MAX_TURNS = 200
const LOCK_MS = { held: 30, free: 15 }
// The store stays open, since closing it touches the files by which its changes are noticed.
const STAY_OPEN = { watch: true }

/**
 * The newest turns. Agents' hooks wait for the store's lock, so only the turns that have changed
 * are read, and the lock is given up between moments of that.
 */
export class Timeline {
  private readonly known = new Map<string, { row: string; turn: Turn }>()

  constructor(private readonly context: Context) {}

  async read(): Promise<Parts['turns']> {
    const { all, toRedo } = await withCheckpoints(this.context, STAY_OPEN, readRows, () => ({
      all: [],
    }))
    const rows = all.slice(0, MAX_TURNS)
    const ids = new Set(rows.map(({ id }) => id))
    for (const id of this.known.keys()) if (!ids.has(id)) this.known.delete(id)
    const stale = this.staleAmong(rows)
    while (stale.length > 0) {
      await withCheckpoints(this.context, STAY_OPEN, (hyperion) =>
        this.describeSome(hyperion, stale),
      )
      if (stale.length > 0) await sleep(LOCK_MS.free)
    }
    const turns = rows.flatMap(({ id }) => this.known.get(id)?.turn ?? [])
    return {
      turns: turns.map((turn) => ({ ...turn, canRedo: turn.id === toRedo })),
      more: all.length > rows.length,
    }
  }

  private staleAmong(rows: TurnRow[]): TurnRow[] {
    const changed = rows.filter(
      (row) => row.state === 'open' || this.known.get(row.id)?.row !== JSON.stringify(row),
    )
    // Which changes are a turn's own also depends on the turns that ran beside it.
    const overlap = (one: TurnRow, other: TurnRow): boolean =>
      one === other || (this.startOf(one) < other.activeAt && this.startOf(other) < one.activeAt)
    return rows.filter((row) => changed.some((other) => overlap(row, other)))
  }

  /** Takes rows off `stale` until its time with the lock is up. A turn may have expired meanwhile. */
  private async describeSome(hyperion: Hyperion, stale: TurnRow[]): Promise<void> {
    const deadline = performance.now() + LOCK_MS.held
    do {
      const row = stale.shift()!
      if (!hyperion.store.turns.byId(row.id)) continue
      this.known.set(row.id, { row: JSON.stringify(row), turn: await describeTurn(hyperion, row) })
    } while (stale.length > 0 && performance.now() < deadline)
  }

  private startOf({ id, promptedAt }: TurnRow): number {
    const startedAt = this.known.get(id)?.turn.startedAt
    return startedAt ? Date.parse(startedAt) : promptedAt
  }
}

function readRows({ store }: Hyperion): { all: TurnRow[]; toRedo?: string } {
  adoptOlderTurns(store)
  return { all: store.turns.newestFirst(MAX_TURNS + 1), toRedo: turnToRedo(store)?.id }
}

export function turnWithId(context: Context, id: string): Promise<Turn> {
  return withCheckpoints(context, STAY_OPEN, (hyperion) =>
    describeTurn(hyperion, findTurn(hyperion, { id })),
  )
}

export async function turnDiff(
  context: Context,
  which: { turn: string; step?: number },
): Promise<ShownDiff> {
  const paths = await withCheckpoints(context, STAY_OPEN, (hyperion) => diffTurn(hyperion, which))
  const files = paths.slice(0, MAX_FILES).map(shownFile)
  return { files: await Promise.all(files), total: totalOf(paths) }
}

async function shownFile(diff: PathDiff): Promise<ShownFile> {
  const { path, before, after, omitted, added, removed, lines } = diff
  const hunks = lines.map((line) => `${line}\n`).join('')
  const remarks = [typeRemark(diff), omitted && `No lines: ${OMISSIONS[omitted]}`]
  return {
    ...{ path, added, removed, ...(await shownHunks(hunks)) },
    status: before ? (after ? 'modified' : 'deleted') : 'added',
    remark: remarks.filter(Boolean).join('. ') || null,
  }
}

function typeRemark({ before, after }: PathDiff): string | null {
  if (before && after && before !== after) return `Was a ${before}, and is now a ${after}`
  const type = (after ?? before)!.split(' ')[0]
  return type === 'file' ? null : `This is a ${type}`
}
