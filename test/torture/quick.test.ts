// A seeded sample of what `npm run torture` does in full.
import t from '../support/tap.js'
import { Stage, viewOf } from './harness/stage.js'
import { unsupported as skip } from './harness/supervise.js'
import { randomFrom, Tally } from './harness/tally.js'
import { crashes, failedWrites, randomKills } from './parts/faults.js'
import { powerLoss } from './parts/power.js'
import { races } from './parts/races.js'
import { runServed, SERVED, servedFaults } from './parts/served.js'
import { SCENARIOS } from './scenarios/index.js'

/** Steps at which something was once lost or left locked. */
const ONCE_WRONG = {
  'first-begin': ['write .git/worktrees/hop-*/commondir', 'write .git/refs/hop/states'],
  projection: ['rename .git/refs/heads/main.lock', 'HEAD.lock'],
  'hop-gc': ['remove .git/worktrees/hop-*/index'],
  undo: ['remove new #1'],
  gc: ['packed-refs'],
}

/** The scenarios take these in turn. */
const FAULTS = [crashes, failedWrites, randomKills]

for (const [seed, [name, scenario]] of Object.entries(SCENARIOS).entries()) {
  t.test(`${name} survives a fault and a power cut`, { skip }, (t) =>
    Stage.with(scenario, async (stage) => {
      const trial = { stage, tally: new Tally(), random: randomFrom(seed), most: 1 }
      for (const part of [FAULTS[seed % FAULTS.length], powerLoss]) await part(trial)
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

for (const [seed, name] of ['rollback', 'land'].entries()) {
  t.test(`a served ${name} survives the end of its client or its server`, { skip }, (t) =>
    Stage.with(SERVED[name], async (stage) => {
      const tally = new Tally()
      await servedFaults({ stage, tally, random: randomFrom(seed), most: 3 })
      t.same(tally.failures, [])
      t.equal(Object.keys(tally.counts).length, 3)
    }),
  )
}

t.test('a served rollback stops if its client goes before the intent is recorded', { skip }, (t) =>
  Stage.with(SERVED.rollback, async (stage) => {
    const isStaging = ({ name }) => name === 'symlink' || name === 'chmod'
    const ran = await runServed(stage, 'client interrupted', isStaging)
    t.equal(ran.status, 130)
    t.same(viewOf(stage.repo), stage.before)
  }),
)

t.test('racing landings all arrive', async (t) => {
  const tally = new Tally()
  await races({ tally, random: randomFrom(1), most: 16 })
  t.same(tally.failures, [])
  t.equal(tally.counts['racing landings'], 16)
})
