import { sync } from '../../../hop/commands/sync.js'
import { openProject } from '../../../hop/open-project.js'
import { defineCommand } from '../../command.js'
import { syncOutcome } from '../notes.js'

export const syncCommand = defineCommand({
  name: 'sync',
  summary: 'Bring your checkout up to the accepted head',
  description:
    'Finishes an interrupted landing, takes in your commits, writes the accepted files, and moves ' +
    'the branch and the index. If that would overwrite an edit, it exits 23 and writes nothing. ' +
    "What it brings to the branch is pushed, as after 'land'.",
  examples: [['git hop sync', "Catch up after 'git hop accept'"]],
  async run(_, context) {
    return syncOutcome(await sync(await openProject(context)))
  },
})
