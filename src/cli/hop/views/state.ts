import { branchName } from '../../../git/refs/branch-name.js'
import { openProject } from '../../../hop/open-project.js'
import { type StateDetail, stateDetail } from '../../../hop/views/state-detail.js'
import { listed, plural } from '../../../system/wording.js'
import { defineCommand } from '../../command.js'
import { ago, INCOMING_EDGE_LABELS, kindOf } from '../../state-words.js'
import { table } from '../../table.js'
import { type Colours, coloursFor, safe } from '../../text.js'
import {
  checkLine,
  colourByKind,
  fileLines,
  indented,
  paragraphs,
  promptLines,
  quoted,
} from './layout.js'

const LAST_LINES = 20

export const stateCommand = defineCommand({
  name: 'state',
  summary: 'Show one state: its prompts, files, evidence and proof',
  description: 'Of a failed check and of the answer, the last lines are shown; --json has all.',
  positionals: {
    state: {
      describe:
        "A state, or an attempt for its newest; by default this workspace's, or the accepted head",
    },
  },
  served: true,
  repeatable: true,
  examples: [
    ['git hop state', 'In your checkout: the last thing that was accepted'],
    ['git hop state R_5d21', 'Look at a proposal before landing it'],
  ],
  async run({ state }, context) {
    const data = await stateDetail(await openProject(context), { state })
    return { data, lines: describe(coloursFor(context), data), paged: true }
  },
})

function describe(c: Colours, detail: StateDetail): string[] {
  const { state, prompts, answer, files, evidence } = detail
  const section = (name: string, lines: string[]): string[] =>
    lines.length ? [c.bold(name), ...indented(lines)] : []
  const lastLines = (text: string): string[] => quoted(c, text).slice(-LAST_LINES)
  const checks = evidence.flatMap((check) => [
    `${checkLine(c, check)}  ${c.dim(check.id)}`,
    ...indented(caveats(check).map((text) => c.dim(safe(text)))),
    ...(check.exitCode !== 0 && !check.superseded && check.output
      ? indented(lastLines(check.output))
      : []),
  ])
  const heading = `${c.bold(colourByKind(c, state.kind, state.id))}  ${c.bold(safe(state.title))}`
  const summary = state.summary && state.summary !== state.title ? quoted(c, state.summary) : []
  const changes = detail.forgotten ? ["dropped by 'git hop gc --forget'"] : fileLines(c, files)
  return paragraphs(
    [heading, ...indented(facts(c, detail))],
    section('Summary', summary),
    section('Prompts', promptLines(c, prompts)),
    section('Changes', changes),
    section('Evidence', checks),
    section('Answer', answer ? lastLines(answer) : []),
  )
}

function caveats({ batchNames, doubts }: StateDetail['evidence'][number]): string[] {
  const batch = batchNames.length > 0 ? [`checked with ${listed(batchNames, 16)}`] : []
  return [...batch, ...doubts]
}

function facts(c: Colours, { state, later, proof }: StateDetail): string[] {
  const madeAt = new Date(state.createdAt).toISOString().replace(/\.\d+/, '')
  const proven =
    proof && `${plural(proof.manifest.length, 'path')}, from a ${proof.inputs[0]?.kind} input`
  const rows = [
    ['kind', kindOf(state)],
    ['made', `${madeAt}, ${ago(state.createdAt)}`],
    ['agent', state.agent],
    ['branch', state.branch && branchName(state.branch)],
    [
      'attempt',
      state.attemptId && `${state.name} (${state.attemptId} of the task ${state.taskId})`,
    ],
    ['builds on', state.baseId],
    ...state.edges.map(({ type, target }) => [type, target]),
    ...later.map(({ type, id }) => [INCOMING_EDGE_LABELS[type], id]),
    ['commit', state.commit],
    ['tree', state.tree],
    ['proof', proven],
  ]
  return table(rows.flatMap(([label, value]) => (value ? [[c.dim(label), safe(value)]] : [])))
}
