import { type Context, defineCommand } from '../command.js'
import { safeBlock } from '../text.js'
import { binaryOption, idPositional, scanOption, sessionOption } from './arguments.js'
import { withOpenStore } from './open-store.js'

export const patchCommand = defineCommand({
  name: 'patch',
  summary: 'Print the changes since a checkpoint as a patch',
  description:
    "'git apply' accepts it on the checkpoint's state. It is whole or not made at all, and never " +
    'holds an ignored file such as .env.',
  positionals: { id: idPositional },
  options: { ...binaryOption, ...sessionOption, ...scanOption },
  served: true,
  repeatable: true,
  examples: [['git hyperion patch > ../attempt.patch', 'Keep an attempt before rolling it back']],
  run: (args, context) =>
    withOpenStore(context, args, async (hyperion) => {
      const { exportPatch } = await import('../../hyperion/commands/patch.js')
      const patch = await exportPatch(hyperion, args)
      return { data: { patch }, raw: forStdout(patch, context) }
    }),
})

/** The patch exactly as it is for a file or a pipe; with control codes escaped for a terminal. */
export function forStdout(patch: string, { terminal }: Context): string {
  return terminal.stdout ? safeBlock(patch) : patch
}
