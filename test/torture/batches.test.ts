// A seeded sample of the torture test's kills in a batch.
import t from '../support/tap.js'
import { Stage } from './harness/stage.js'
import { unsupported as skip } from './harness/supervise.js'
import { randomFrom, Tally } from './harness/tally.js'
import { batchKills } from './parts/batches.js'
import { BATCH } from './scenarios/hop.js'

t.test('a batch survives the death of its leader, or of all its members', { skip }, (t) =>
  Stage.with(BATCH, async (stage) => {
    const tally = new Tally()
    await batchKills({ stage, tally, random: randomFrom(1), most: 1 })
    t.same(tally.failures, [])
  }),
)
