import { branch } from '../../../hop/commands/branch.js'
import { openProject } from '../../../hop/open-project.js'
import { defineCommand } from '../../command.js'
import { branchOutcome, verifyOption } from '../landing-arguments.js'

export const branchCommand = defineCommand({
  name: 'branch',
  summary: "Replay one task on the upstream's tip as a branch, for a pull request",
  description:
    "The branch gets the task's landings and its newest proposal, and none of the other work that " +
    'is here. Run again after a follow-up, it adds the new part. Where the main branch is ' +
    "protected, set hop.land to 'branch', and 'land' checks and does this instead.",
  positionals: {
    name: { describe: 'The branch to make', required: true },
    state: { describe: "A landing, proposal or attempt of the task; by default, this workspace's" },
  },
  options: { push: { type: 'boolean', describe: 'Push it under the same name' }, ...verifyOption },
  examples: [
    ['git hop branch retry-requests --push', "Publish this workspace's proposal for review"],
    ['git hop branch retry-requests A_3f9c', 'Make a branch of a task that has landed'],
  ],
  async run({ name, state, push, verify }, context) {
    const options = { name, state, push, noVerify: !verify }
    return branchOutcome(await branch(await openProject(context), options))
  },
})
