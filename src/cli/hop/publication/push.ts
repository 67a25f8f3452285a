import { push } from '../../../hop/commands/push.js'
import { openProject } from '../../../hop/open-project.js'
import { defineCommand } from '../../command.js'
import { safe } from '../../text.js'

export const pushCommand = defineCommand({
  name: 'push',
  summary: "Publish the accepted head on the branch's upstream",
  description:
    'It retries a push that failed, and releases one that is held: your own commits and captured ' +
    "edits go out too. It never forces. If the upstream has moved, it exits 23: run 'git hop pull'.",
  examples: [['git hop push', 'Publish what the automatic push held back']],
  async run(_, context) {
    const data = await push(await openProject(context))
    const { upstream, commit } = data.publication
    const line = commit ? `'${upstream}' has ${commit.slice(0, 12)}` : 'there is nothing to push'
    return { data, lines: [safe(line)], notes: data.notes }
  },
})
