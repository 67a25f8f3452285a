import { attemptNameOf } from '../../../hop/attempts/names.js'
import { undo } from '../../../hop/commands/undo.js'
import { openProject } from '../../../hop/open-project.js'
import { firstLine } from '../../../hop/views/prompts.js'
import { defineCommand } from '../../command.js'
import { liveOutput } from '../attempt-arguments.js'
import { verifyOption } from '../landing-arguments.js'
import { syncAndPushNotes } from '../notes.js'

export const undoCommand = defineCommand({
  name: 'undo',
  summary: 'Revert a landing as a new accepted state',
  description:
    'Later work stays, and the revert is checked and pushed as a landing is. Run again, it reverts the ' +
    'landing before that one.',
  positionals: {
    accepted: { describe: 'The landing, by name, id or commit; by default, the last' },
  },
  options: verifyOption,
  examples: [
    ['git hop undo', 'Revert the last landing'],
    ['git hop undo retries', 'Revert an earlier one, by name'],
  ],
  async run({ accepted, verify, json }, context) {
    const options = { state: accepted, noVerify: !verify, onOutput: liveOutput(context, json) }
    const project = await openProject(context)
    const data = await undo(project, options)
    const { id, summary, attemptId } = data.undone
    const title = attemptId ? attemptNameOf(project, data.undone) : summary && firstLine(summary)
    const named = title ? `'${title}' (${id})` : id
    const note = `${named} ${data.reverted ? 'is reverted' : 'is not on the branch'}`
    return {
      data,
      lines: [data.state.id],
      notes: [...(data.notes ?? []), note, ...syncAndPushNotes(data)],
    }
  },
})
