import { capture } from '../../../hop/commands/capture.js'
import { openProject } from '../../../hop/open-project.js'
import { defineCommand } from '../../command.js'
import { safe } from '../../text.js'
import { liveOutput } from '../attempt-arguments.js'
import { verifyOption } from '../landing-arguments.js'
import { syncAndPushNotes } from '../notes.js'

export const captureCommand = defineCommand({
  name: 'capture',
  summary: 'Accept the edits in your checkout as a state of their own',
  description:
    "It takes what 'git add -A' would, or only the given paths, and refuses a detected " +
    'credential. The edits must pass hop.check, and are never pushed automatically.',
  options: { summary: { type: 'string', describe: "The commit's message" }, ...verifyOption },
  rest: 'PATH…',
  examples: [
    ['git hop capture', 'Accept every edit'],
    ['git hop capture -- src/client.ts', 'Accept the edit that a landing ran into'],
  ],
  async run({ summary, verify, rest, json }, context) {
    const project = await openProject(context)
    const onOutput = liveOutput(context, json)
    const data = await capture(project, { paths: rest, summary, noVerify: !verify, onOutput })
    const captured = data.paths.map((path) => `captured ${safe(path)}`)
    return {
      data,
      lines: [data.state.id],
      notes: [...(data.notes ?? []), ...captured, ...syncAndPushNotes(data)],
    }
  },
})
