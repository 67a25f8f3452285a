import { promote } from '../../hyperion/commands/promote.js'
import type { PatchOptions } from '../../hyperion/commands/patch.js'
import { finishInterrupted } from '../../hyperion/restore/interrupted.js'
import { openCheckpoint } from '../../hyperion/select.js'
import { withCheckpoints } from '../../hyperion/open.js'
import { CommandError } from '../../system/errors.js'
import { type Context, defineCommand } from '../command.js'
import { formatNote } from '../text.js'
import { binaryOption, idPositional, sessionOption } from './arguments.js'
import { withOpenStore } from './open-store.js'
import { forStdout } from './patch.js'

export const promoteCommand = defineCommand({
  name: 'promote',
  summary: "Keep the tree as it is, and free a checkpoint's backups",
  description: 'The checkpoint becomes an audit record, and can no longer be rolled back to.',
  positionals: { id: idPositional },
  options: {
    patch: {
      type: 'boolean',
      describe: 'Print the patch first; if that fails, nothing is promoted',
    },
    ...binaryOption,
    ...sessionOption,
  },
  // Only the caller's own process can know that the patch was written.
  served: ({ patch }) => !patch,
  examples: [['git hyperion promote --patch > ../attempt.patch', 'Keep the result, and its patch']],
  async run(args, context) {
    const { id, session, binary, patch: exportPatch, json } = args
    const printed = exportPatch && !json ? await printPatch(args, context) : undefined
    return withOpenStore(context, {}, async (hyperion) => {
      const data = await promote(hyperion, printed ?? { id, session, binary, exportPatch })
      return { data, notes: [`promoted ${data.checkpointId}`] }
    })
  },
})

/** Prints the patch with no lock held, since its reader may be slow. Returns its checkpoint. */
async function printPatch(options: PatchOptions, context: Context): Promise<{ id: string }> {
  const { exportPatch } = await import('../../hyperion/commands/patch.js')
  const { id, patch } = await withCheckpoints(context, { watch: false }, async (hyperion) => {
    await finishInterrupted(hyperion)
    const { id } = openCheckpoint(hyperion, options).row
    const patch = await exportPatch(hyperion, { id, binary: options.binary })
    for (const warning of hyperion.warnings) context.stderr(formatNote(warning))
    return { id, patch }
  })
  if ((await context.stdout(forStdout(patch, context))) !== false) return { id }
  const message = 'the patch could not be written, so nothing was promoted'
  throw new CommandError('output_closed', message, { next: 'send it to a file' })
}
