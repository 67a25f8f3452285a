// One part, on one subject. run.ts starts this in a process of its own, and reads the tally.
import { Stage } from './harness/stage.js'
import { randomFrom, Tally } from './harness/tally.js'
import { batchKills } from './parts/batches.js'
import { crashes, failedWrites, randomKills, type Trial } from './parts/faults.js'
import { powerLoss } from './parts/power.js'
import { races } from './parts/races.js'
import { REMOVALS, removal } from './parts/removals.js'
import { SERVED, servedFaults } from './parts/served.js'
import { SUITES, suite } from './parts/suites.js'
import { BATCH } from './scenarios/hop.js'
import { SCENARIOS } from './scenarios/index.js'

export interface Job {
  part: string
  subject: string
  seed?: number
  /** How many cases to try. By default, all. */
  most?: number
  at?: string
}

interface Part {
  subjects: string[]
  /** For a part that has no end of its own: the cases of a whole run. */
  total?: number
  run(subject: string, trial: Omit<Trial, 'stage'>): Promise<unknown>
}

const staged = (
  run: (trial: Trial) => Promise<void>,
  total?: number,
  scenarios = SCENARIOS,
): Part => ({
  subjects: Object.keys(scenarios),
  total,
  run: (subject, trial) => Stage.with(scenarios[subject], (stage) => run({ ...trial, stage })),
})

const TABLE: Record<string, Part> = {
  races: { subjects: ['1', '2', '3', '4', '5'], total: 1000, run: (_, trial) => races(trial) },
  crashes: staged(crashes),
  writes: staged(failedWrites),
  kills: staged(randomKills, 1000),
  batches: staged(batchKills, undefined, { land: BATCH }),
  served: staged(servedFaults, 420, SERVED),
  power: staged(powerLoss),
  suites: { subjects: SUITES, run: suite },
  removals: { subjects: Object.keys(REMOVALS), run: removal },
}

export const PARTS = Object.keys(TABLE)

export function jobsOf(part: string): Job[] {
  const { subjects = [], total } = TABLE[part] ?? {}
  return subjects.map((subject) => ({
    part,
    subject,
    most: total && Math.ceil(total / subjects.length),
  }))
}

export async function perform({ part, subject, seed = 1, most = Infinity, at }: Job) {
  const tally = new Tally()
  const random = randomFrom(seed * 1000 + TABLE[part].subjects.indexOf(subject))
  await tally.attempt('the run itself', () => TABLE[part].run(subject, { tally, random, most, at }))
  return tally
}

if (process.argv[1] === import.meta.filename) {
  console.log(JSON.stringify(await perform(JSON.parse(process.argv[2]))))
}
