import { join } from 'node:path'
import { openProject } from '../../../hop/open-project.js'
import { DEFAULT_LIMIT, report } from '../../../hop/views/report.js'
import { writeDurably } from '../../../system/durable.js'
import { defineCommand } from '../../command.js'
import { browse } from '../../report/browse.js'
import { reportDocument } from '../../report/document.js'
import { safeOnTerminal } from '../../text.js'
import { limitOption, olderStatesNotes } from './layout.js'

export const reportCommand = defineCommand({
  name: 'report',
  summary: 'Make one HTML page of the board, the graph, and every prompt, diff and check',
  description:
    'The page is self-contained and loads nothing. It goes to standard output; with --open, or ' +
    'on a terminal, to .git/hop/report.html, which only you can read. It holds prompts and code.',
  options: {
    open: { type: 'boolean', describe: 'Show it in $BROWSER, or else the default browser' },
    ...limitOption(DEFAULT_LIMIT),
  },
  examples: [
    ['git hop report --open', 'Look at it now'],
    ['git hop report --limit 100 >~/report.html', 'Keep a page of the newest states'],
  ],
  async run({ open, limit, json }, context) {
    const project = await openProject(context)
    const data = await report(project, { limit })
    const notes = olderStatesNotes(data.more)
    if (json && !open) return { data }
    if (!open && !context.terminal.stdout) return { data, raw: reportDocument(data), notes }
    const file = join(project.folder, 'report.html')
    writeDurably(file, reportDocument(data), { sync: false })
    if (open) browse(file, context)
    return { data: { ...data, file }, lines: [safeOnTerminal(file, context)], notes }
  },
})
