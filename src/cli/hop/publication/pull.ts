import { pull } from '../../../hop/commands/pull.js'
import { openProject } from '../../../hop/open-project.js'
import { defineCommand } from '../../command.js'
import { liveOutput } from '../attempt-arguments.js'
import { verifyOption } from '../landing-arguments.js'
import { publicationNotes, syncNotes } from '../notes.js'

const VERBS = {
  up_to_date: 'nothing is new on',
  fast_forward: 'fast-forwarded to',
  merge: 'merged',
}

export const pullCommand = defineCommand({
  name: 'pull',
  summary: "Merge the upstream's new commits into the accepted line and your checkout",
  description:
    'It fetches, then fast-forwards or merges. A merge is checked with hop.check and COMMAND, ' +
    'proven, written and published as a landing is. A conflict is exit 20, with a workspace to ' +
    'resolve it in.',
  options: verifyOption,
  rest: 'COMMAND…',
  examples: [
    ['git hop pull -- npm test', "Take in another machine's landings if the merge passes"],
  ],
  async run({ verify, rest, json }, context) {
    const options = { command: rest, noVerify: !verify, onOutput: liveOutput(context, json) }
    const data = await pull(await openProject(context), options)
    const { state, how, upstream, sync, publication } = data
    // After a fast-forward, it is no news that the upstream has the commit.
    const isPushNews = how === 'merge' || publication.status !== 'current'
    const notes = [...(data.notes ?? []), `${VERBS[how]} '${upstream}'`, ...syncNotes(sync)]
    if (isPushNews) notes.push(...publicationNotes(publication))
    return { data, lines: [state.id], notes }
  },
})
