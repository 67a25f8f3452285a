// What the address's fragment names, and its details.
import { attemptWithId } from './board.js'
import { attemptDetail, stateDetail } from './detail.js'
import { type Block, h } from './dom.js'
import { stateWithId } from './graph.js'
import { failureView, linkTo } from './labels.js'
import { failureOf, isLive, parts } from './source.js'
import { turnDetail, turnWithId } from './turns.js'

/**
 * The ids that a link may mean. As on the command line, it can give an attempt's name, or the start
 * of an id or of a landed commit's. An attempt that has left the board stands for its newest state.
 */
export function idsNamed(given: string): string[] {
  if (turnWithId(given)) return [given]
  const states = parts.graph?.states ?? []
  const open = parts.board?.attempts.map(({ attempt }) => attempt) ?? []
  const start = given.toLowerCase()
  const starts = (id: string | null): boolean => !!id?.toLowerCase().startsWith(start)
  const named =
    open.findLast(({ name }) => name === given) ?? states.find(({ name }) => name === given)
  if (named) return [named.id]
  const attemptIds = [...open.map(({ id }) => id), ...states.map(({ attemptId }) => attemptId)]
  const found = [
    ...[...new Set(attemptIds.filter(starts))].map(
      (id) => attemptWithId(id)?.attempt ?? states.find(({ attemptId }) => attemptId === id)!,
    ),
    ...states.filter(
      ({ id, commit, origin }) => starts(id) || starts(id.slice(2)) || (origin && starts(commit)),
    ),
    ...(parts.turns?.turns.filter(({ id }) => starts(id)) ?? []),
  ]
  return [...new Set(found.map(({ id }) => id))]
}

export async function detailOf(id: string): Promise<Block> {
  const [state, attempt, turn] = [stateWithId(id), attemptWithId(id), turnWithId(id)]
  try {
    if (state) return await stateDetail(state)
    if (attempt) return await attemptDetail(attempt)
    return turn ? await turnDetail(turn) : notFound(id)
  } catch (thrown) {
    return failureView(failureOf(thrown))
  }
}

function notFound(given: string): Block {
  const choices = idsNamed(given).slice(0, 20)
  if (choices.length > 0) {
    return [h('p', `'${given}' could be any of these:`), choices.map((id) => linkTo(id, 'ref', id))]
  }
  const where = isLive ? 'This page' : 'This report'
  const command = h('code.command', 'git hop history --all --limit 0')
  return h('p.quiet', `${where} holds nothing called '${given}'. For older states, see `, command)
}
