import { openProject } from '../../hop/project.js'
import { syncGit } from '../../hop/root/sync.js'
import { defineCommand } from '../command.js'
import { publicationNotes } from './publication-notes.js'

export const syncGitCommand = defineCommand({
  name: 'sync-git',
  summary: 'Move the branch and the index to the accepted state that your files hold',
  description:
    'It fast-forwards, and only after proving that nothing of yours would be lost. It never ' +
    'writes a visible file. If it cannot go on, it exits 23 with the reason and the way out.',
  examples: [['git hop sync-git', "Finish a landing that another Git command's lock held up"]],
  async run(_, context) {
    const data = await syncGit(await openProject(context))
    const notes = publicationNotes(data.publication)
    return { data, lines: [`${data.status}: ${data.state.id}`], notes }
  },
})
