import { relative } from 'node:path'
import { openProject } from '../../../hop/open-project.js'
import { board, type BoardRow } from '../../../hop/views/board.js'
import { listed, plural } from '../../../system/wording.js'
import { defineCommand } from '../../command.js'
import { ago, boardRemarks, boardSummary, shortId, stageOf } from '../../state-words.js'
import { type Colours, coloursFor, safe } from '../../text.js'
import { checkLine, clip, indented, paragraphs, remarkLine } from './layout.js'

export const boardCommand = defineCommand({
  name: 'board',
  summary: 'Show every open attempt, with its evidence, overlaps and conflicts',
  description:
    'It counts edits that are in no checkpoint yet, and really merges them: with the branch, and ' +
    'with each other attempt. It takes no lock, and changes no file, ref or state.',
  served: true,
  repeatable: true,
  examples: [
    ['git hop board', 'What are my agents doing?'],
    ['watch git hop board', 'Keep an eye on them'],
  ],
  async run(_, context) {
    const data = await board(await openProject(context))
    if (data.attempts.length === 0) {
      return { data, notes: ["no attempt is open; 'git hop begin PROMPT' starts one"] }
    }
    const c = coloursFor(context)
    const cards = data.attempts.map((row) => card(c, row, context.cwd))
    return { data, lines: paragraphs(...cards, [c.dim(boardSummary(data.attempts))]) }
  },
})

function card(c: Colours, row: BoardRow, cwd: string): string[] {
  const { attempt, title, proposalId, paths, unsaved, workspace } = row
  const facts = [
    attempt.agent && c.cyan(safe(attempt.agent)),
    stageOf(row) +
      (proposalId && row.stage === 'proposed' ? ` as ${c.magenta(shortId(proposalId))}` : ''),
    c.dim(ago(attempt.activeAt)),
    workspace && c.dim(safe(relative(cwd, workspace) || 'here')),
  ]
  const pending = unsaved.length > 0 ? c.dim(` (${unsaved.length} not checkpointed)`) : ''
  return [
    `${c.yellow(shortId(attempt.id))}  ${c.bold(clip(title))}`,
    ...indented([
      facts.filter(Boolean).join(c.dim(' · ')),
      ...(paths.length > 0
        ? [`${plural(paths.length, 'file')}: ${safe(listed(paths))}${pending}`]
        : []),
      ...row.evidence.map((check) => checkLine(c, check)),
      ...boardRemarks(row).map((remark) => remarkLine(c, remark)),
    ]),
  ]
}
