// The timeline of agents' turns and their steps, and the details of each.
import type { Step, Turn } from '../../../hyperion/commands/turns.js'
import { listed, plural } from '../../../system/wording.js'
import { turnTitle } from '../turn-title.js'
import { actionBar } from './actions.js'
import { type Block, type Child, h } from './dom.js'
import {
  agentTag,
  dateLabel,
  definitionList,
  linkTo,
  listHeading,
  listItem,
  welcome,
} from './labels.js'
import { type List, matching } from './list.js'
import { diffBlocks } from './patch.js'
import { askOnce, parts } from './source.js'

export interface TurnOrStep {
  turn: Turn
  step?: Step
}

export const turnList: List = {
  name: 'turns',
  label: 'Turns',
  count: (words) => parts.turns && matchingTurns(words).length,
  has: (id) => !!turnWithId(id),
  draw(words, selectedId) {
    const { turns, more } = parts.turns!
    if (turns.length === 0) {
      return welcome('No turn is on record', [
        'Once an agent has our hooks, each of its turns in this checkout is listed here, and can be undone.',
        'git hop init --agent claude',
      ])
    }
    // The first turn is the one selected by default.
    const found = matchingTurns(words)
    const open = (selectedId && turnWithId(selectedId)?.turn) ?? found[0]
    return [
      found.map((turn, index) => [
        dayOf(turn) !== (index > 0 && dayOf(found[index - 1]!)) && listHeading(dayOf(turn)),
        turnRow(turn),
        turn === open && toolSteps(turn).map((step) => stepRow(turn, step)),
      ]),
      more &&
        h('p.note', 'For older turns, see ', h('code.command', 'git hyperion list --limit 0')),
    ]
  },
}

/** A step's id in the page is its turn's, a slash, and its own number. */
export function turnWithId(id: string): TurnOrStep | undefined {
  const [turnId, stepId] = id.split('/')
  const turn = parts.turns?.turns.find((each) => each.id === turnId)
  const step = turn?.steps.find((each) => String(each.id) === stepId)
  return turn && (stepId === undefined || step) ? { turn, step } : undefined
}

export async function turnDetail({ turn, step }: TurnOrStep): Promise<Block> {
  const { id, agent, session, prompt, elsewhere, undone, canRedo } = turn
  const hasChanges = pathsOf(step ?? turn).length > 0
  const diff = hasChanges && (await askOnce('turn-diff', { turn: id, step: step?.id }, turn))
  // What a turn under way has done since its last checkpoint shows only in the preview.
  const canUndo =
    !undone && (turn.state === 'open' || pathsOf(turn).length > 0 || elsewhere.length > 0)
  const title = step ? step.summary || listed(pathsOf(step)) : turnTitle(turn)
  return [
    h(
      'div.line',
      h('span.pill.prompt', step ? 'step' : 'turn'),
      statePill(turn),
      agentTag(agent),
      h('span.id', step ? step.tool : id),
      dateLabel(Date.parse((step ?? turn).startedAt)),
    ),
    h('h2', title),
    definitionList([
      ['in the turn', step && linkTo(id, 'ref', turnTitle(turn))],
      ['session', session && h('code', session)],
      ['also worked in', elsewhere.length > 0 && h('code', elsewhere.join(', '))],
    ]),
    undone &&
      h(
        'p.callout.warn',
        'This turn was undone.',
        !canRedo && ' Undos are redone newest first, and there is a later one.',
      ),
    !step &&
      actionBar(canUndo && { action: 'undo-turn', id }, canRedo && { action: 'redo-turn', id }),
    !step && prompt && prompt !== title && [h('h3', 'Prompt'), h('blockquote.text.asked', prompt)],
    diff
      ? diffBlocks(diff, `git hyperion show ${id}`)
      : h(
          'p.quiet',
          turn.state === 'open' ? 'No change is on record yet.' : 'It changed no file here.',
        ),
  ]
}

function matchingTurns(words: string[]): Turn[] {
  return matching(parts.turns!.turns, words, (turn) => [
    ...[turn.id, turn.prompt, turn.agent, turn.session, turn.state, turn.undone && 'undone'],
    ...turn.steps.flatMap((step) => [step.tool, step.summary, ...pathsOf(step)]),
  ])
}

function turnRow(turn: Turn): HTMLElement {
  const paths = pathsOf(turn)
  const steps = toolSteps(turn).length
  return listItem(
    turn.id,
    `turn${turn.undone ? '.undone' : ''}${paths.length === 0 ? '.idle' : ''}`,
    timeLabel(turn.startedAt),
    h('span.dot'),
    h('div.line', h('span.title', turnTitle(turn)), statePill(turn)),
    h(
      'div.line.quiet',
      agentTag(turn.agent),
      h('span.title', listed(paths) || (turn.state === 'open' ? 'no changes yet' : 'no changes')),
      steps > 0 && h('span', plural(steps, 'step')),
    ),
  )
}

function stepRow(turn: Turn, step: Step): HTMLElement {
  const paths = pathsOf(step)
  return listItem(
    `${turn.id}/${step.id}`,
    'step',
    timeLabel(step.startedAt),
    h('span.dot'),
    h(
      'div.line',
      h('span.pill', step.tool),
      h('code.title', step.summary || listed(paths)),
      h('span.quiet', paths.length > 0 ? plural(paths.length, 'file') : 'no changes'),
    ),
  )
}

function statePill({ undone, state }: Turn): Child {
  if (undone) return h('span.pill.warn', 'undone')
  return state !== 'ended' && h(`span.pill.${state}`, state === 'open' ? 'under way' : state)
}

/** A turn with no tool events has one step that stands for all of it, which is not listed. */
function toolSteps({ steps }: Turn): Step[] {
  return steps.filter(({ tool }) => tool !== null)
}

function pathsOf({ created, modified, deleted }: Turn | Step): string[] {
  return [...modified, ...created, ...deleted]
}

const DAY = new Intl.DateTimeFormat(undefined, { weekday: 'long', month: 'long', day: 'numeric' })
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' })

function dayOf({ startedAt }: Turn): string {
  return DAY.format(new Date(startedAt))
}

function timeLabel(time: string): HTMLElement {
  return h('time.quiet', TIME.format(new Date(time)))
}
