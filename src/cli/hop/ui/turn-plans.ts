// The previews of undoing and redoing a turn, which are the dry runs of their commands.
import type { Turn } from '../../../hyperion/commands/turns.js'
import type { UndoneTurn } from '../../../hyperion/commands/undo-turn.js'
import { errorCode } from '../../../system/errors.js'
import type { Context, Outcome } from '../../command.js'
import { redoCommand } from '../../hyperion/redo.js'
import { rollbackCommand } from '../../hyperion/rollback.js'
import type { Effect } from '../../report/parts.js'
import { turnTitle } from '../../report/turn-title.js'
import { type Call, effects, type Plan, runQuietly } from './plan.js'
import { turnWithId } from './turns.js'

export async function planTurnUndo(context: Context, id: string): Promise<Plan> {
  const turn = await turnWithId(context, id)
  const call: Call = { tool: 'hyperion', command: rollbackCommand, words: ['--turn', turn.id] }
  const dryRun = await tryOut(context, call).catch((error: unknown) => {
    if (errorCode(error) !== 'edited_since') throw error
    call.words.push('--skip-edited')
    return tryOut(context, call)
  })
  // The dry run's notes then put the command's question, and confirming answers it.
  if (!(dryRun.data as UndoneTurn).isEndKnown) call.words.push('--yes')
  return planOf('Undo this turn?', turn, call, dryRun)
}

export async function planTurnRedo(context: Context, id: string): Promise<Plan> {
  const turn = await turnWithId(context, id)
  const call: Call = { tool: 'hyperion', command: redoCommand, words: ['--turn', turn.id] }
  return planOf('Bring this turn back?', turn, call, await tryOut(context, call))
}

function planOf(question: string, turn: Turn, call: Call, dryRun: Outcome): Plan {
  const { lines = [], notes = [], data } = dryRun
  const warnings = notes
    .filter((note) => !note.startsWith('would undo'))
    .map((note): Effect => ({ tone: 'warn', text: note.replace(/^(warning|hint): /, '') }))
  return {
    question,
    subject: turnTitle(turn),
    effects: effects(
      ...warnings,
      lines.length > 0 && { tone: 'good', text: 'whatever it replaces or removes is saved first' },
    ),
    steps: lines,
    basis: data,
    call,
  }
}

function tryOut(context: Context, call: Call): Promise<Outcome> {
  return runQuietly(context, { ...call, words: [...call.words, '--dry-run'] })
}
