// A seeded sample of what `npm run torture` does in full.
import t from 'tap'
import { Stage } from './harness/stage.js'
import { unsupported as skip } from './harness/supervise.js'
import { randomFrom, Tally } from './harness/tally.js'
import { crashes, failedWrites, randomKills } from './parts/faults.js'
import { powerLoss } from './parts/power.js'
import { races } from './parts/races.js'
import { SCENARIOS } from './scenarios/index.js'

/** Steps at which something was once lost or left locked. */
const ONCE_WRONG = {
  'first-begin': ['write .git/hop-*.hop-draft/commondir', 'write .git/refs/hop/states'],
  projection: ['rename .git/refs/heads/main.lock', 'HEAD.lock'],
  'hop-gc': ['remove .git/worktrees/hop-*/index'],
  undo: ['remove new #1'],
  gc: ['packed-refs'],
}

for (const [seed, [name, scenario]] of Object.entries(SCENARIOS).entries()) {
  t.test(`${name} survives kills, failed writes and power cuts`, { skip }, (t) =>
    Stage.with(scenario, async (stage) => {
      const trial = { stage, tally: new Tally(), random: randomFrom(seed), most: 2 }
      for (const part of [crashes, failedWrites]) await part(trial)
      for (const part of [randomKills, powerLoss]) await part({ ...trial, most: 1 })
      for (const at of ONCE_WRONG[name] ?? []) {
        t.ok(
          stage.steps.some(({ label }) => label.includes(at)),
          `there is a step '${at}'`,
        )
        await crashes({ ...trial, at })
      }
      t.same(trial.tally.failures, [])
    }),
  )
}

t.test('racing landings all arrive', async (t) => {
  const tally = new Tally()
  await races({ tally, random: randomFrom(1), most: 20 })
  t.same(tally.failures, [])
  t.equal(tally.counts['racing landings'], 20)
})
