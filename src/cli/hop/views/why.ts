import { openProject } from '../../../hop/open-project.js'
import { type Reason, why } from '../../../hop/views/why.js'
import { listed } from '../../../system/wording.js'
import { defineCommand } from '../../command.js'
import { ago, shortId } from '../../state-words.js'
import { type Colours, coloursFor, safe } from '../../text.js'
import { checkLine, clip, colourByKind, indented, paragraphs, promptLines } from './layout.js'

export const whyCommand = defineCommand({
  name: 'why',
  summary: 'Show the prompt, agent and evidence behind a line or a file',
  description:
    'Lines count in the file as it is on disk. It follows renames, and landings that were rebased.',
  positionals: { path: { describe: 'PATH, PATH:LINE or PATH:FIRST-LAST', required: true } },
  examples: [
    ['git hop why src/client.ts:42', 'Who asked for this line?'],
    ['git hop why src/client.ts', 'Every change that the file still shows'],
  ],
  async run({ path }, context) {
    const data = await why(await openProject(context), { path })
    const c = coloursFor(context)
    const heading =
      c.bold(safe(path)) + (data.line === null ? '' : `  ${clip(data.line.trim(), 100)}`)
    const reasons = data.reasons.map((reason) => explain(c, reason, data.line === null))
    return { data, lines: paragraphs([heading], ...reasons), paged: true }
  },
})

function explain(c: Colours, reason: Reason, withLines: boolean): string[] {
  const { commit, state, agent, author, time, prompts, evidence } = reason
  const ranges = reason.lines.map(([first, last]) =>
    first === last ? `${first}` : `${first}-${last}`,
  )
  const isLanded = state?.kind === 'accepted'
  const facts = [
    withLines && `${/^\d+$/.test(ranges.join()) ? 'line' : 'lines'} ${listed(ranges, 8)}`,
    (agent || commit) && `by ${agent ?? author}`,
    commit && ago(time),
    isLanded && `commit ${commit!.slice(0, 10)}`,
    commit && !state && 'no prompt on record',
  ]
  return [
    headline(c, reason),
    ...indented([
      c.dim(safe(facts.filter(Boolean).join(' · '))),
      ...promptLines(c, prompts),
      ...evidence.map((check) => checkLine(c, check)),
    ]),
  ]
}

/** Names where the lines came from: a landing, an open attempt, a plain commit, or an edit. */
function headline(c: Colours, { state, commit, subject }: Reason): string {
  const line = (name: string, title: string): string =>
    [name, c.bold(clip(title))].filter(Boolean).join('  ')
  if (state?.kind === 'accepted') {
    return line(colourByKind(c, 'accepted', shortId(state.id)), state.title)
  }
  if (state) return line(c.yellow(safe(state.name!)), 'Work of this attempt')
  return commit ? line(c.yellow(commit.slice(0, 10)), subject) : line('', 'Not committed yet')
}
