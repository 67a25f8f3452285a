import { type Collected, gc } from '../../hyperion/commands/gc.js'
import { droppedNote } from '../../hyperion/retention/expiry.js'
import { plural } from '../../system/wording.js'
import { defineCommand, type Outcome } from '../command.js'
import { safe } from '../text.js'
import { byteSize } from './outcomes.js'
import { onCheckpoints } from './session.js'

export const gcCommand = defineCommand({
  name: 'gc',
  summary: 'Expire old automatic checkpoints, and remove what nothing needs',
  description:
    'A checkpoint that someone asked for is never expired. Above hyperion.maxStoreSize, older ' +
    'versions of the largest files are dropped from automatic checkpoints, and are named.',
  examples: [['git hyperion gc', 'Free disk space']],
  run: (args, context) =>
    onCheckpoints(
      context,
      args,
      async (hyperion) => outcomeOf(await gc(hyperion)),
      () => outcomeOf({ expired: [], dropped: [], freedBytes: 0 }),
    ),
})

function outcomeOf(data: Collected): Outcome {
  return {
    data,
    lines: [
      `expired ${plural(data.expired.length, 'checkpoint')}, freed ${byteSize(data.freedBytes)}`,
    ],
    notes: data.dropped.length > 0 ? [safe(droppedNote(data.dropped))] : [],
  }
}
