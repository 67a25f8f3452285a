// What the page can do. An action is a command of ours, with words that are put together here.
//
// It is offered with a preview and that preview's digest. Before it runs, the preview is made
// again, and it is refused unless the digest is the same.
import { digest } from '../../../system/digest.js'
import { CommandError, RaceError } from '../../../system/errors.js'
import { shellWord } from '../../../system/shell-word.js'
import type { Context } from '../../command.js'
import type { ActionName, ActionRequest, Offer } from '../../report/parts.js'
import { planApproval, planCancellation, planUndo } from './attempt-plans.js'
import { type Plan, runQuietly } from './plan.js'
import { planTurnRedo, planTurnUndo } from './turn-plans.js'

const PLANNERS: Record<ActionName, (context: Context, id: string) => Promise<Plan>> = {
  approve: planApproval,
  cancel: planCancellation,
  undo: planUndo,
  'undo-turn': planTurnUndo,
  'redo-turn': planTurnRedo,
}

const underWay = new Set<string>()

export function isActionName(name: string): name is ActionName {
  return Object.hasOwn(PLANNERS, name)
}

export async function offer(context: Context, { action, id }: ActionRequest): Promise<Offer> {
  return offerOf(await PLANNERS[action](context, id))
}

export async function act(
  context: Context,
  { action, id, reason }: ActionRequest,
  seen: string,
): Promise<{ notes: string[] }> {
  const key = `${action} ${id}`
  if (underWay.has(key))
    throw new CommandError('under_way', 'that is under way already', { next: 'wait for it to end' })
  underWay.add(key)
  try {
    const plan = await PLANNERS[action](context, id)
    if (offerOf(plan).seen !== seen) {
      throw new RaceError(
        'preview_outdated',
        'things have changed since you looked, so nothing was done',
        {
          next: 'this is what it would do now',
        },
      )
    }
    const { call } = plan
    const words = action === 'cancel' && reason ? [...call.words, `--reason=${reason}`] : call.words
    const { notes = [] } = await runQuietly(context, { ...call, words })
    return { notes }
  } finally {
    underWay.delete(key)
  }
}

function offerOf({ call, basis, ...shown }: Plan): Offer {
  const command = ['git', call.tool, call.command.name, ...call.words].map(shellWord).join(' ')
  const preview = { ...shown, command }
  return { preview, seen: digest(JSON.stringify([preview, basis])) }
}
