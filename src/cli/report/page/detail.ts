// The details of one state or attempt.
import { branchName } from '../../../git/refs/branch-name.js'
import type { AttemptRow } from '../../../hop/views/report.js'
import type { StateRow } from '../../../hop/views/state-rows.js'
import { plural } from '../../../system/wording.js'
import {
  boardRemarks,
  commandLine,
  INCOMING_EDGE_LABELS,
  kindOf,
  nextStep,
  shortId,
} from '../../state-words.js'
import type { Tables } from '../parts.js'
import { actionBar } from './actions.js'
import { attemptWithId, stagePill } from './board.js'
import { type Block, type Child, h, keyed } from './dom.js'
import { kindIcon } from './drawing.js'
import { stateWithId } from './graph.js'
import {
  agentTag,
  ageLabel,
  dateLabel,
  type Definition,
  definitionList,
  linkTo,
  remarkItem,
  verdictMark,
} from './labels.js'
import { checkView } from './output.js'
import { diffBlocks } from './patch.js'
import { diffOf, isLive, outputOf, parts } from './source.js'

export async function stateDetail(state: StateRow): Promise<Block> {
  const graph = parts.graph!
  const { id, name, kind, title, summary, baseId, attemptId, undoneBy, isLanding } = state
  const later = graph.states.flatMap((other) =>
    other.edges.flatMap(({ type, target }) =>
      target === id ? [[INCOMING_EDGE_LABELS[type], other.id] as const] : [],
    ),
  )
  const related = [
    ['builds on', baseId] as const,
    ...state.edges.map(({ type, target }) => [type, target] as const),
    ...later,
  ]
  return [
    h(
      'div.line',
      h(`span.pill.${kind}`, kindOf(state)),
      undoneBy && h('span.pill.warn', 'undone'),
      agentTag(state.agent),
      h('span.id', id),
      dateLabel(state.createdAt),
    ),
    h('h2', title),
    summary?.startsWith(`${title}\n`) && h('p.text.quiet', summary.slice(title.length).trim()),
    definitionList([
      [
        'attempt',
        name && (attemptWithId(attemptId) ? linkTo(attemptId!, 'ref', name) : h('code', name)),
      ],
      ...related.map(([label, other]): Definition => [label, other && reference(other)]),
      ['branch', state.branch && h('code', branchName(state.branch))],
      ['commit', kind === 'accepted' && h('code', state.commit.slice(0, 10))],
    ]),
    undoneBy &&
      h(
        'p.callout.warn',
        'This landing was undone by ',
        reference(undoneBy),
        '. To bring it back, undo that.',
      ),
    actionBar(isLanding && !undoneBy && { action: 'undo', id }),
    await storyBlocks(graph, state, shortId(id), attemptId),
    taskBlocks(state.taskId, id),
  ]
}

export async function attemptDetail(row: AttemptRow): Promise<Block> {
  const { attempt, title, workspace, unsaved, review } = row
  // On the live page, the button stands for the command that approves.
  const next = !(isLive && review) && nextStep(row)
  const remarks = boardRemarks(row)
  return [
    h(
      'div.line',
      stagePill(row),
      agentTag(attempt.agent),
      h('span.id', attempt.name),
      h('span.when.quiet', 'active ', ageLabel(attempt.activeAt)),
    ),
    h('h2', title),
    definitionList([
      ['builds on', reference(attempt.baseId)],
      ['newest state', reference(attempt.headId)],
      ['edited since', unsaved.length > 0 && plural(unsaved.length, 'file')],
      ['continues in', row.reconciledIn && linkTo(row.reconciledIn, 'ref', 'its reconciliation')],
      ['workspace', workspace && h('code', workspace)],
    ]),
    remarks.length > 0 &&
      h(
        'ul.remarks',
        remarks.map((remark) => remarkItem(remark)),
      ),
    next &&
      h(
        'p.callout.next',
        h('strong', 'Next: '),
        `${next.text}, with `,
        h('code.command', next.command),
      ),
    actionBar(review && !row.queued && { action: 'approve', id: review.proposalId }, {
      action: 'cancel',
      id: attempt.id,
    }),
    await storyBlocks(parts.board!, row, attempt.name, attempt.id),
    taskBlocks(attempt.taskId, attempt.id),
  ]
}

/** Lists one task's states, from its first prompt to its landing. */
function taskBlocks(taskId: string | null, current: string): Block {
  const steps = parts.graph?.states.filter((state) => taskId && state.taskId === taskId) ?? []
  const links = steps
    .reverse()
    .map(({ id, kind, title, verdict }) =>
      linkTo(
        id,
        `row.${kind}${id === current ? '.current' : ''}`,
        kindIcon(kind),
        h('span.title', title),
        verdictMark(verdict),
        h('span.id', shortId(id)),
      ),
    )
  return steps.length > 1 && [h('h3', 'The whole task'), h('div.box.task', links)]
}

/** A link to a state, or its bare id if the page does not hold it. */
function reference(id: string): HTMLElement {
  return stateWithId(id) ? linkTo(id, 'ref', shortId(id)) : h('code', shortId(id))
}

/** `name` is what commands call the state or the attempt. */
async function storyBlocks(
  { prompts, answers, evidence, diffs }: Tables,
  { title, promptIds, checks, diff }: AttemptRow | StateRow,
  name: string,
  attemptId: string | null,
): Promise<Block> {
  const asked = promptIds.map((id) => prompts[id]!.text)
  const answer = attemptId && answers[attemptId]
  const [changes, ...outputs] = await Promise.all([
    diff === null ? undefined : diffOf(diffs[diff]!),
    ...checks.map(({ id }) => outputOf(evidence[id]!)),
  ])
  const checkBlocks = checks.map((use, index) => {
    const check = { ...evidence[use.id]!, ...use, output: outputs[index]! }
    const whereToRead: Child = check.isShortened
      ? ['This report leaves lines out; see ', h('code.command', `git hop state ${name} --json`)]
      : [
          'Only the start and the end were kept. To see it all, run ',
          h('code.command', `git hop check ${name} -- ${commandLine(check.command)}`),
        ]
    return keyed([name, use], () => checkView(check, whereToRead))
  })
  return [
    asked.some((text) => text !== title) && [
      h('h3', asked.length > 1 ? 'Prompts' : 'Prompt'),
      asked.map((text) => h('blockquote.text.asked', text)),
    ],
    checks.length > 0 && [h('h3', 'Checks'), checkBlocks],
    changes && diffBlocks(changes, `git hop diff ${name}`),
    answer && [h('h3', 'Answer'), h('blockquote.text', answer)],
  ]
}
