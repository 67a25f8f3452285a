import { approve, type Approved } from '../../../hop/commands/approve.js'
import { openProject } from '../../../hop/open-project.js'
import { CommandError } from '../../../system/errors.js'
import { defineCommand, type Outcome } from '../../command.js'
import { table } from '../../table.js'
import { formatNote, safe } from '../../text.js'
import { liveOutput } from '../attempt-arguments.js'
import { landingOutcome } from '../landing-arguments.js'

export const approveCommand = defineCommand({
  name: 'approve',
  summary: 'Land work that waits for your review',
  description:
    "With hop.review, 'land' checks a proposal and leaves it waiting. This lands exactly that " +
    "proposal, and no later edit. Given a proposal's id, it refuses if a newer one waits. If the " +
    'branch has moved, the checks run again; COMMAND replaces the one that the agent gave. If one ' +
    'of several is refused, the others still land.',
  positionals: {
    name: {
      describe: "An attempt's name, or the id of the proposal that you read",
      variadic: true,
    },
  },
  options: { all: { type: 'boolean', describe: 'Approve all that waits, oldest first' } },
  rest: 'COMMAND…',
  examples: [
    ['git hop approve retries dark-mode', 'Land these two'],
    ['git hop approve R_5d21', 'Land this proposal, unless a newer one waits'],
  ],
  async run({ name: names, all, rest: command, json }, context) {
    const options = { names, all, command, onOutput: liveOutput(context, json) }
    try {
      return outcomeOf(await approve(await openProject(context), options))
    } catch (error) {
      const result = error instanceof CommandError ? (error.data as Partial<Approved>) : undefined
      if (result?.refused && !json) {
        const { lines = [], notes = [] } = outcomeOf(result as Approved)
        for (const line of lines) void context.stdout(`${line}\n`)
        for (const note of notes) context.stderr(formatNote(note))
      }
      throw error
    }
  },
})

/** The first refusal's own words are left to the error that is printed last. */
function outcomeOf(data: Approved): Outcome {
  const outcomes = data.landed.map(landingOutcome)
  const [first, ...others] = data.refused
  // What is said of the checkout and of the push is the same for a whole batch, so it is said last.
  const said = outcomes.flatMap(({ notes = [] }) => notes)
  const notes = [
    ...said.filter((note, index) => said.lastIndexOf(note) === index),
    ...others.flatMap(({ name, message, next }) => [
      `error: '${name}' did not land: ${message}`,
      `hint: ${next}`,
    ]),
  ]
  if (first) notes.push(`'${first.name}' did not land:`)
  else if (outcomes.length === 0) notes.push('nothing waits for review')
  // A line has the name, then what 'land' prints: the accepted state's id, or the task's branch.
  const rows = outcomes.map(({ lines = [] }, index) => [safe(data.landed[index]!.name), ...lines])
  return { data, lines: table(rows), notes }
}
