// What is printed, and asked, when a turn is undone.
import type { Restored } from '../../hyperion/commands/restore.js'
import type { TurnSummary } from '../../hyperion/commands/turns.js'
import { type UndoneTurn, type UndoOptions, undoTurn } from '../../hyperion/commands/undo-turn.js'
import {
  type TimedFile,
  namesIn,
  timedLines,
  type UndonePart,
} from '../../hyperion/commands/undo-turn-part.js'
import type { OpenOptions } from '../../hyperion/context.js'
import { CommandError } from '../../system/errors.js'
import { shellWord } from '../../system/shell-word.js'
import { quoteList } from '../../system/wording.js'
import type { Context, Outcome } from '../command.js'
import { canAsk, confirm } from '../confirm.js'
import { formatNote, safe } from '../text.js'
import { restoredText } from './outcomes.js'

const MAX_NAMED = 20

/** Where the turn's end is unknown, asks; and asks again if the files have changed meanwhile. */
export async function undoTurnAsking(
  context: Context,
  open: OpenOptions,
  options: UndoOptions,
  json: boolean,
): Promise<UndoneTurn> {
  try {
    return await undoTurn(context, open, options)
  } catch (error) {
    const isQuestion = error instanceof CommandError && error.code === 'turn_end_unknown'
    if (!isQuestion || json || !canAsk(context)) throw error
    const { turn, files } = error.data as { turn: TurnSummary; files: TimedFile[] }
    context.stderr(formatNote(error.message))
    if (await confirm(context, 'Undo them all?'))
      return undoTurnAsking(context, open, { ...options, turn: turn.id, yes: files }, json)
    throw Object.assign(error, { message: 'nothing was undone' })
  }
}

export function undoneOutcome(undone: UndoneTurn, context: Context, dryRun?: boolean): Outcome {
  const { turn, warnings, elsewhere, gone } = undone
  const sender = [turn.agent, turn.session && `session ${turn.session}`].filter(Boolean).join(', ')
  const name = `the turn ${quoteList([turn.prompt ?? turn.id])}${sender && ` (${sender})`}`
  const parts = [{ ...undone, root: undefined }, ...elsewhere]
  const { lines, notes } = joinedOutcome(undone, context, dryRun, (part) =>
    partNotes(part, context, dryRun),
  )
  const isChanged = parts.some(({ savedAs }) => savedAs)
  const verdict = isChanged
    ? `undid ${name}; 'git hyperion redo' takes that back`
    : lines.length > 0
      ? `would undo ${name}`
      : `no file is left to undo of ${name}`
  // Worktrees share their branches, so two of them may have seen the same change.
  const commands = new Map(
    parts.flatMap(({ root, commands: all }) =>
      all.map(({ reason, command }) => [
        command,
        `${reason}; to take that back, run:\n${root ? `cd ${shellWord(root)} && ` : ''}${command}`,
      ]),
    ),
  )
  return {
    data: undone,
    lines,
    notes: [
      ...warnings,
      verdict,
      ...notes,
      ...landedNotes(parts),
      ...gone.map(goneNote),
      ...commands.values(),
    ],
  }
}

/** The lines and notes for this worktree, and then for each other one under its name. */
export function joinedOutcome<Part extends Restored>(
  here: Part & { elsewhere: (Part & { root: string })[] },
  context: Context,
  dryRun: boolean | undefined,
  notesOf: (part: Part) => string[] = () => [],
): { lines: string[]; notes: string[] } {
  const joined = { lines: [] as string[], notes: [] as string[] }
  for (const part of [{ ...here, root: undefined }, ...here.elsewhere]) {
    const { lines, notes } = restoredText(part, context, dryRun)
    const said = [...notes, ...notesOf(part)]
    const heading = part.root && lines.length > 0 ? [`in ${safe(part.root)}:`] : []
    joined.lines.push(...heading, ...lines)
    joined.notes.push(...said.map((note) => (part.root ? `in '${part.root}': ${note}` : note)))
  }
  return joined
}

/** A workspace's files go back, and what was landed from them stays. */
function landedNotes(parts: UndonePart[]): string[] {
  const undone = new Set(parts.flatMap(namesIn))
  const landed = parts.flatMap((part) => {
    const here = new Set(namesIn(part))
    return part.hasHeadMoved
      ? part.leftAlone.filter((path) => undone.has(path) && !here.has(path))
      : []
  })
  if (landed.length === 0) return []
  return [
    `warning: if the turn landed ${quoteList(landed)}, that stays; 'git hop undo' takes back a landing`,
  ]
}

function goneNote(root: string): string {
  return `warning: it also worked in '${root}', which has been removed or given back since; 'git hop undo' takes back a landing`
}

function partNotes(part: UndonePart, { cwd }: Context, dryRun: boolean | undefined): string[] {
  const { uncertain, leftAlone, overlapping, uncovered, hasHeadMoved, commands, savedAs } = part
  const naming = (paths: string[], words: string): string[] =>
    paths.length > 0 ? [`${words}: ${quoteList(paths, MAX_NAMED)}`] : []
  const unknown = "the turn's end is unknown, so later changes may be among these:"
  return [
    ...(dryRun && uncertain.length > 0
      ? [[unknown, ...timedLines(uncertain, cwd)].join('\n')]
      : []),
    ...naming(leftAlone, 'left alone, since others changed them'),
    ...naming(
      overlapping,
      "warning: a call of another session overlapped this turn's, and may have changed",
    ),
    ...naming(uncovered, 'warning: not undone, since no checkpoint covers them'),
    ...(hasHeadMoved && savedAs && commands.length === 0
      ? [
          "HEAD has moved since the turn began, and stays; see what differs from it with 'git status'",
        ]
      : []),
  ]
}
