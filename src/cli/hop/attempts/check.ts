import { check } from '../../../hop/commands/check.js'
import { openProject } from '../../../hop/open-project.js'
import { defineCommand } from '../../command.js'
import { liveOutput } from '../attempt-arguments.js'

export const checkCommand = defineCommand({
  name: 'check',
  summary: 'Run a command on a copy of a workspace, and keep the evidence',
  description:
    'Runs COMMAND (or hop.check) at the top of a separate worktree with dependencies of its own, and ' +
    'stores its exit code and output with the exact tree. A failure is exit 22. A landing of the ' +
    'same tree with the same command reuses the evidence.',
  positionals: {
    state: {
      describe:
        'A checkpoint or proposal, checked as it was saved; or a prompt or attempt, whose ' +
        'workspace is checked as it is now. By default, this workspace',
    },
  },
  rest: 'COMMAND…',
  examples: [
    ['git hop check -- npm test', 'Test this workspace'],
    ["git hop check R_5d21 -- sh -c 'make && make test'", 'Test a proposal'],
  ],
  async run({ state, rest, json }, context) {
    const onOutput = liveOutput(context, json)
    const data = await check(await openProject(context), { state, command: rest, onOutput })
    const passed = `the check passed on ${data.state.id}`
    return { data, lines: [data.evidence.id], notes: [...data.notes, passed] }
  },
})
