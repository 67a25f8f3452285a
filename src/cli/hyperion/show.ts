import { isUtf8 } from 'node:buffer'
import { diffTurn } from '../../hyperion/commands/turns.js'
import { defineCommand } from '../command.js'
import { coloursFor, safeBlock } from '../text.js'
import { sessionOption } from './arguments.js'
import { fullLines } from './diff.js'
import { withOpenStore } from './open-store.js'

export const showCommand = defineCommand({
  name: 'show',
  summary: "Print a file as it was at a checkpoint, or a turn's own changes",
  description:
    "In ID:PATH, the path starts at the top of the working tree, unless it starts with './' or " +
    "'../'. Without a path, ID is a turn from 'list'.",
  positionals: { what: { describe: 'ID:PATH, or a turn', required: true } },
  options: sessionOption,
  served: true,
  repeatable: true,
  examples: [
    ['git hyperion show @0:src/app.ts', 'That file at the newest checkpoint'],
    ['git hyperion show @0', 'What the agent changed in the turn that began there'],
  ],
  run: ({ what, session }, context) =>
    withOpenStore(context, {}, async (hyperion) => {
      // A label may hold a colon too.
      const colon = hyperion.store.checkpoints.byLabel(what, session) ? -1 : what.indexOf(':')
      if (colon < 0) {
        const paths = await diffTurn(hyperion, { turn: what, session })
        const lines = paths.flatMap((path) => fullLines(path, coloursFor(context)))
        return { data: { paths }, lines, paged: true }
      }
      const { show } = await import('../../hyperion/commands/show.js')
      const [id, path] = [what.slice(0, colon) || undefined, what.slice(colon + 1)]
      const { bytes, ...shown } = await show(hyperion, { id, path, session })
      const encoding = isUtf8(bytes) ? 'utf8' : 'base64'
      const data = { ...shown, encoding, content: bytes.toString(encoding) }
      const raw = context.terminal.stdout ? safeBlock(bytes.toString()) : bytes
      return { data, raw, paged: true }
    }),
})
