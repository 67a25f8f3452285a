import type { Changes } from '../../hyperion/changes.js'
import { list, type Listed } from '../../hyperion/commands/list.js'
import type { Step } from '../../hyperion/commands/turns.js'
import { localTime } from '../../system/time.js'
import { listed, plural } from '../../system/wording.js'
import { defineCommand, type Outcome } from '../command.js'
import { table } from '../table.js'
import { type Colours, coloursFor, safe } from '../text.js'
import { sessionOption } from './arguments.js'
import { withOpenStore } from './open-store.js'
import { byteSize } from './outcomes.js'

const SESSION_SHOWN = 8
const TEXT_SHOWN = 60

export const listCommand = defineCommand({
  name: 'list',
  summary: "List the checkpoints and the agents' turns, newest first",
  description:
    'A turn has one row, with its prompt and what the agent changed. With paths, it lists each ' +
    "checkpoint at which one of them had changed, and 'show ID:PATH' prints that version.",
  options: {
    limit: { type: 'number', alias: 'n', default: 50, describe: 'How many to list; 0 for all' },
    steps: { type: 'boolean', describe: "List each turn's tool calls below it" },
    ...sessionOption,
  },
  rest: 'PATH…',
  served: true,
  repeatable: true,
  examples: [
    ['git hyperion list -n 5', 'The last five'],
    ['git hyperion list -- src/app.ts', 'Every saved version of one file'],
  ],
  run({ limit, steps, session, rest, json }, context) {
    const paths = rest.length > 0 ? rest : undefined
    const none: Outcome = {
      data: { checkpoints: [] },
      notes: [paths ? 'no checkpoint has that path' : 'there are no checkpoints'],
    }
    return withOpenStore(context, { ifNone: () => none }, async (hyperion) => {
      const options = { limit, steps, session, paths }
      const checkpoints = await list(hyperion, options, json ? undefined : ['step', 'turn-end'])
      if (checkpoints.length === 0) return none
      const colours = coloursFor(context)
      const lines = table(checkpoints.flatMap((row) => rowsOf(row, colours)))
      const isCut = checkpoints.length === limit
      return { data: { checkpoints }, lines, notes: isCut ? ["'--limit 0' lists all"] : [] }
    })
  },
})

function rowsOf(row: Listed, colours: Colours): string[][] {
  const { checkpointId: id, turn, version } = row
  const start = [row.shorthand ?? '', localTime(row.createdAt)]
  const sender = [row.agent, row.session && shortSession(row.session)].filter(Boolean).join(' ')
  if (version) {
    const { madeBy, isOldest } = version
    const call = madeBy && [madeBy.tool, cut(madeBy.summary)].filter(Boolean).join(' ')
    const text = madeBy ? [cut(madeBy.prompt ?? ''), call].filter(Boolean).join(': ') : ''
    const change = isOldest ? 'oldest version' : changesText(version)
    return [cells(id, [...start, madeBy ? sender : '', change], text, colours)]
  }
  if (!turn) {
    const kind = [row.status === 'promoted' && 'promoted', row.origin !== 'asked' && row.origin]
    const size = `${plural(row.filesChanged, 'file')}, ${byteSize(row.size)}`
    const facts = [...start, kind.filter(Boolean).join(' ') || 'checkpoint', sender, size]
    return [cells(id, facts, row.label ?? '', colours)]
  }
  const state = turn.undone ? 'undone' : turn.state !== 'ended' && turn.state
  const elsewhere =
    turn.elsewhere.length > 0 && `in ${plural(turn.elsewhere.length, 'other worktree')}`
  const changed = [changesText(turn), elsewhere].filter(Boolean).join('; ') || 'no change'
  const facts = [...start, state ? `turn, ${state}` : 'turn', sender, changed]
  const steps = (turn.steps ?? []).toReversed().map((step) => stepCells(step, colours))
  return [cells(id, facts, turn.prompt ?? '', colours), ...steps]
}

function stepCells(step: Step, colours: Colours): string[] {
  const kind = step.isEndKnown ? '  step' : '  step, no end'
  const facts = ['', localTime(step.startedAt), kind, step.tool ?? '', changesText(step)]
  return cells(step.checkpointId ?? '', facts, cut(step.summary), colours)
}

function cells(id: string, facts: string[], text: string, { yellow, dim }: Colours): string[] {
  return [id && yellow(id), ...facts.map((fact) => fact && dim(safe(fact))), safe(text)]
}

/** Such as `+new.ts, ~app.ts and 3 more`. */
function changesText({ created, modified, deleted }: Changes): string {
  const marked = (mark: string, paths: string[]): string[] => paths.map((path) => mark + path)
  return listed([...marked('~', modified), ...marked('+', created), ...marked('-', deleted)], 2)
}

/** Agents' ids for sessions are long, and some differ only in their ends. */
function shortSession(session: string): string {
  return session.length > 2 * SESSION_SHOWN ? `…${session.slice(-SESSION_SHOWN)}` : session
}

function cut(text: string): string {
  return text.length > TEXT_SHOWN ? `${text.slice(0, TEXT_SHOWN)}…` : text
}
