import { syncGit } from '../../../hop/commands/sync.js'
import { openProject } from '../../../hop/open-project.js'
import { defineCommand } from '../../command.js'
import { syncOutcome } from '../notes.js'

export const syncGitCommand = defineCommand({
  name: 'sync-git',
  summary: 'Move the branch and the index to the accepted state that your files hold',
  description:
    'It fast-forwards, and only after proving that nothing of yours would be lost. It never ' +
    'writes a visible file. If it cannot go on, it exits 23 with the reason and the way out.',
  examples: [['git hop sync-git', "Finish a landing that another Git command's lock held up"]],
  async run(_, context) {
    return syncOutcome(await syncGit(await openProject(context)))
  },
})
