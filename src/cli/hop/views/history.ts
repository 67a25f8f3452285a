import { openProject } from '../../../hop/open-project.js'
import { history } from '../../../hop/views/history.js'
import { defineCommand } from '../../command.js'
import { table } from '../../table.js'
import { coloursFor } from '../../text.js'
import { entryCells, limitOption, olderStatesNotes } from './layout.js'

export const historyCommand = defineCommand({
  name: 'history',
  summary: 'List what was accepted, or the states of a task, newest first',
  description: 'A ✓ or ✗ tells how the checks of that state went.',
  positionals: { state: { describe: 'A state or an attempt: list the states of its task' } },
  options: {
    ...limitOption(20),
    all: {
      type: 'boolean',
      describe: 'List states of every kind, task and branch',
      conflicts: 'branch',
    },
    branch: { type: 'string', describe: "List this branch's accepted states, and not the root's" },
  },
  served: true,
  repeatable: true,
  examples: [
    ['git hop history', 'What has landed on this branch?'],
    ['git hop history A_3f9c', 'The prompts, checkpoints and proposals behind a landing'],
  ],
  async run({ state, all, branch, limit }, context) {
    const data = history(await openProject(context), { state, all, branch, limit })
    const c = coloursFor(context)
    const lines = table(data.states.map((entry) => entryCells(c, entry)))
    const notes = lines.length
      ? olderStatesNotes(data.more)
      : ['nothing has been accepted on this branch']
    return { data, lines, notes, paged: true }
  },
})
