import { openProject } from '../../../hop/open-project.js'
import { history, type Summary } from '../../../hop/views/history.js'
import { listed } from '../../../system/wording.js'
import { defineCommand } from '../../command.js'
import { table } from '../../table.js'
import { type Colours, coloursFor, safe } from '../../text.js'
import { entryCells, olderStatesNotes, paragraphs } from './layout.js'

export const historyCommand = defineCommand({
  name: 'history',
  summary: 'List what was accepted, or the states of a task, newest first',
  description: 'A ✓ or ✗ tells how the checks of that state went.',
  positionals: { state: { describe: 'A state or an attempt: list the states of its task' } },
  options: {
    since: {
      type: 'string',
      describe: "Only what came after this time, such as 'yesterday' or '8h', with a summary",
    },
    limit: {
      type: 'number',
      alias: 'n',
      describe: 'Show the newest N states; 0 for all. By default 20, or all with --since',
    },
    all: {
      type: 'boolean',
      describe: 'List states of every kind, task and branch',
      conflicts: 'branch',
    },
    branch: {
      type: 'string',
      describe: "List this branch's accepted states, and not the current one's",
    },
  },
  served: true,
  repeatable: true,
  examples: [
    ['git hop history', 'What has landed on this branch?'],
    ['git hop history --since yesterday', 'What happened overnight?'],
    ['git hop history retries', "The prompts, checkpoints and proposals of 'retries'"],
  ],
  async run({ state, all, branch, limit, since }, context) {
    const data = await history(await openProject(context), { state, all, branch, limit, since })
    const c = coloursFor(context)
    const list = table(data.states.map((entry) => entryCells(c, entry)))
    const lines = paragraphs(list, data.summary ? summaryLines(c, data.summary) : [])
    const notes = list.length
      ? olderStatesNotes(data.more)
      : [`nothing has been accepted on this branch${data.summary ? ' since then' : ''}`]
    return { data, lines, notes, paged: true }
  },
})

function summaryLines(c: Colours, summary: Summary): string[] {
  const rows: [string, string[]][] = [
    ['landed', summary.landed],
    ['undone', summary.undone],
    ['cancelled', summary.cancelled],
    ['failed', summary.failed],
    ['to review', summary.awaitingReview],
    ['still open', summary.open],
  ]
  return table(
    rows
      .filter(([, names]) => names.length > 0)
      .map(([label, names]) => [c.bold(`${names.length} ${label}`), safe(listed(names, 8))]),
  )
}
