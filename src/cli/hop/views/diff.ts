import { openProject } from '../../../hop/open-project.js'
import { asText, exactDiff } from '../../../hop/views/diff.js'
import { defineCommand } from '../../command.js'
import { colourHunkLine, type Colours, coloursFor, safeBlock } from '../../text.js'
import { fileLines } from './layout.js'

export const diffCommand = defineCommand({
  name: 'diff',
  summary: 'Show what a state or a workspace changes, or how two differ',
  description:
    'One state is compared with the accepted state that it builds on, leaving out what its attempt ' +
    'had landed before. An attempt stands for its workspace as it is now, new files included. ' +
    "Into a pipe or a file goes an exact patch for 'git apply'.",
  positionals: {
    state: { describe: 'A state or an attempt; by default, this workspace' },
    to: { describe: 'A second one, to compare the first with' },
  },
  options: { stat: { type: 'boolean', describe: 'List the files and line counts only' } },
  rest: 'PATH…',
  served: true,
  repeatable: true,
  examples: [
    ['git hop diff', 'All that this workspace would propose'],
    ['git hop diff A_3f9c --stat', 'The files of a landing'],
    ['git hop diff retries retries-2 -- src', 'How two rivals differ under src/'],
  ],
  async run({ state, to, stat, rest, json }, context) {
    const isForPerson = context.terminal.stdout && !json
    const options = { state, to, stat, paths: rest, binary: !isForPerson }
    const exact = await exactDiff(await openProject(context), options)
    const data = asText(exact)
    const c = coloursFor(context)
    if (stat) return { data, lines: fileLines(c, data.files), paged: true }
    if (!isForPerson) return { data, raw: exact.patch }
    return { data, lines: patchLines(c, data.patch), paged: true }
  },
})

function patchLines(c: Colours, patch: string): string[] {
  let inHunk = false
  return safeBlock(patch)
    .split('\n')
    .slice(0, -1)
    .map((line) => {
      inHunk = line.startsWith('@@') || (inHunk && !line.startsWith('diff '))
      return inHunk ? colourHunkLine(c, line) : c.bold(line)
    })
}
