// Hyperion's turns and their diffs, in the form that the page draws.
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
// The store stays open, since closing it touches the files by which its changes are noticed.
const STAY_OPEN = { watch: true }

/** The newest turns. Agents' hooks wait for the store's lock, so it reads only what has changed. */
export class Timeline {
  private known = new Map<string, { row: string; turn: Turn }>()

  constructor(private readonly context: Context) {}

  read(): Promise<Parts['turns']> {
    const nothing = (): Parts['turns'] => ({ turns: [], more: false })
    return withCheckpoints(this.context, STAY_OPEN, (hyperion) => this.readFrom(hyperion), nothing)
  }

  private async readFrom(hyperion: Hyperion): Promise<Parts['turns']> {
    const { store } = hyperion
    adoptOlderTurns(store)
    const all = store.turns.newestFirst(MAX_TURNS + 1)
    const rows = all.slice(0, MAX_TURNS)
    const hasChanged = (row: TurnRow): boolean =>
      row.state === 'open' || this.known.get(row.id)?.row !== JSON.stringify(row)
    // Which changes are a turn's own also depends on the turns that ran beside it.
    const changed = rows
      .filter(hasChanged)
      .map((row) => ({ from: this.startOf(row), to: row.activeAt }))
    const known: typeof this.known = new Map()
    for (const row of rows) {
      const isStale =
        hasChanged(row) ||
        changed.some(({ from, to }) => from < row.activeAt && this.startOf(row) < to)
      const turn = isStale ? await describeTurn(hyperion, row) : this.known.get(row.id)!.turn
      known.set(row.id, { row: JSON.stringify(row), turn })
    }
    this.known = known
    const toRedo = turnToRedo(store)?.id
    const turns = [...known.values()].map(({ turn }) => ({ ...turn, canRedo: turn.id === toRedo }))
    return { turns, more: all.length > rows.length }
  }

  private startOf({ id, promptedAt }: TurnRow): number {
    const startedAt = this.known.get(id)?.turn.startedAt
    return startedAt ? Date.parse(startedAt) : promptedAt
  }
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
