// What `land` and `accept` have in common.
import { branchName } from '../../git/refs/branch-name.js'
import type { Landed, LandOptions } from '../../hop/commands/land.js'
import type { Published } from '../../hop/publication/publish.js'
import type { Branched } from '../../hop/publication/task-branch.js'
import { quoteList } from '../../system/wording.js'
import type { Arguments, Context, Outcome } from '../command.js'
import { safe } from '../text.js'
import { liveOutput } from './attempt-arguments.js'
import { publicationNotes, syncAndPushNotes } from './notes.js'

export const verifyOption = {
  // Help shows a switch that starts on as `--no-verify`, so the text describes that.
  verify: { type: 'boolean', default: true, describe: 'Skip the pre-commit and commit-msg hooks' },
} as const

export const landingArguments = {
  positionals: { proposal: { describe: "The proposal; by default, this workspace's newest" } },
  options: {
    summary: { type: 'string', describe: 'Propose first, with this summary' },
    onto: {
      type: 'string',
      describe: 'The target branch, if not the one that the attempt began on',
    },
    recheck: { type: 'boolean', describe: 'Run the check even if it has passed on this tree' },
    ...verifyOption,
  },
  rest: 'COMMAND…',
} as const

type LandingArgs = Arguments<typeof landingArguments.options, typeof landingArguments.positionals>

export function landOptions(args: LandingArgs, context: Context): LandOptions {
  const { proposal, summary, onto, recheck, verify, rest, json } = args
  const onOutput = liveOutput(context, json)
  return { state: proposal, summary, onto, recheck, noVerify: !verify, command: rest, onOutput }
}

export function landingOutcome(data: Landed & Published): Outcome {
  if (data.branch) return branchOutcome({ ...data, branch: data.branch })
  const { state, captured, evidence, sync } = data
  const verb = data.alreadyLanded
    ? 'was already accepted'
    : sync && !sync.deferred
      ? 'landed'
      : 'is accepted'
  const notes = [
    ...(data.notes ?? []),
    captured && `captured your edits to ${quoteList(captured.paths)} as ${captured.state.id}`,
    data.evidenceReused && `the check has already passed on these files (${evidence?.id})`,
    `'${data.name}' ${verb} on '${branchName(state.branch!)}' as ${state.commit.slice(0, 12)}`,
    !sync && "your checkout is untouched; 'git hop sync' brings it up to date",
    ...syncAndPushNotes(data),
  ]
  return { data, lines: [state.id], notes: notes.filter((note) => typeof note === 'string') }
}

export function branchOutcome(data: Branched): Outcome {
  const { name, commit, upstream, fetched, commitsAdded } = data.branch
  const where = `'${name}' at ${commit.slice(0, 12)}, a branch off '${upstream}'`
  const result = `${data.state.id} ${commitsAdded > 0 ? 'is' : 'was already'} on ${where}`
  const stale = fetched ? [] : [`warning: cannot reach '${upstream}', so it is as last fetched`]
  const notes = [...(data.notes ?? []), ...stale, result, ...publicationNotes(data.publication)]
  return { data, lines: [safe(name)], notes }
}
