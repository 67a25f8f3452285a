import { accept } from '../../../hop/commands/land.js'
import { openProject } from '../../../hop/open-project.js'
import { defineCommand } from '../../command.js'
import { landingArguments, landingOutcome, landOptions } from '../landing-arguments.js'

export const acceptCommand = defineCommand({
  name: 'accept',
  summary: 'Accept a proposal, leaving your checkout alone',
  description:
    "As 'land', but no file, branch or index is touched, even if you have edited the same " +
    "files. Your checkout catches up at the next 'sync', 'begin', 'land' or 'git switch' that " +
    'finds it free.',
  ...landingArguments,
  examples: [['git hop accept -- npm test', 'Accept the proposal if the merged tree passes']],
  async run(args, context) {
    return landingOutcome(await accept(await openProject(context), landOptions(args, context)))
  },
})
