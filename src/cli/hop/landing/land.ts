import { isQuickLanding, land } from '../../../hop/commands/land.js'
import { openProject } from '../../../hop/open-project.js'
import { defineCommand } from '../../command.js'
import { landingArguments, landingOutcome, landOptions } from '../landing-arguments.js'

export const landCommand = defineCommand({
  name: 'land',
  summary: 'Merge, check and prove a proposal, put it in your checkout, and push',
  description:
    'Merges the proposal onto the accepted head, runs the commit hooks, hop.check and COMMAND ' +
    'on exactly the merged tree, writes the changed files into your checkout, and ' +
    'moves the branch and the index. A conflict is exit 20, with a workspace to resolve it in; a ' +
    'failed check is 22; something of yours in the way is 23.\n\n' +
    'Landings wait in a queue. Those with the same check are checked together, and only one that ' +
    'breaks the check is refused.\n\n' +
    'If the branch has an upstream, the commit is pushed there, unless that would also publish ' +
    "your own work or a credential. 'git config hop.autoPush false' turns the push off.",
  ...landingArguments,
  served: (args, context) => isQuickLanding(context, landOptions(args, context)),
  examples: [
    ['git hop land -- npm test', "Land this workspace's proposal if the merged tree passes"],
    ['git hop land --summary "Retry failed requests"', 'Propose and land in one step'],
  ],
  async run(args, context) {
    return landingOutcome(await land(await openProject(context), landOptions(args, context)))
  },
})
