import { type Collected, gc } from '../../hyperion/commands/gc.js'
import { droppedNote } from '../../hyperion/retention/expiry.js'
import { plural } from '../../system/wording.js'
import { defineCommand, type Outcome } from '../command.js'
import { safe } from '../text.js'
import { withOpenStore } from './open-store.js'
import { byteSize } from './outcomes.js'

export const gcCommand = defineCommand({
  name: 'gc',
  summary: 'Expire old automatic checkpoints, and remove what nothing needs',
  description:
    'A checkpoint that someone asked for is never expired. Above hyperion.maxStoreSize, older ' +
    'versions of the largest files are dropped from automatic checkpoints, and are named.',
  examples: [['git hyperion gc', 'Free disk space']],
  run(_, context) {
    const ifNone = (): Outcome => outcomeOf({ expired: [], dropped: [], freedBytes: 0 })
    return withOpenStore(context, { ifNone }, async (hyperion) => outcomeOf(await gc(hyperion)))
  },
})

function outcomeOf(data: Collected): Outcome {
  const { expired, dropped, freedBytes } = data
  const lines = [`expired ${plural(expired.length, 'checkpoint')}, freed ${byteSize(freedBytes)}`]
  return { data, lines, notes: dropped.length > 0 ? [safe(droppedNote(dropped))] : [] }
}
