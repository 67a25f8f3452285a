// Kills a command at each of its steps in turn, makes each fail in turn, and kills it at random.
import assert from 'node:assert/strict'
import { type Interlude, INTERLUDES } from '../harness/interludes.js'
import type { Stage } from '../harness/stage.js'
import { type Fault, faultAt, FAULTS, type Step, stepsOf } from '../harness/steps.js'
import { pick, sample, type Tally } from '../harness/tally.js'

export interface Trial {
  stage: Stage
  tally: Tally
  random: () => number
  /** How many cases to try. */
  most: number
  /** Only the steps whose labels hold this. */
  at?: string
}

const KILLED = 137
// Some steps come up by chance: a folder for a new object, or writes that parallel work splits in two.
const MOST_TRIES = 4
const USERS_OWN =
  /^(?!\.git|\.\.|\.hop|\.hyperion)|^\.git\/(index|HEAD|refs\/heads\/main)(\.lock)?$/

export async function crashes(trial: Trial) {
  const { stage, tally } = trial
  for (const step of chosen(trial, stage.steps.filter(FAULTS.kill))) {
    const ran = await strike(trial, step, 'kill')
    if (!ran) continue
    const interludes = opensNewCase(stage.steps, step) ? Object.keys(INTERLUDES) : []
    if (interludes.length > 0) stage.save('crashed')
    tally.count('crash points')
    await tally.attempt(`kill at ${step.label}`, () => stage.verify(ran))
    for (const interlude of interludes as Interlude[]) {
      stage.restore('crashed')
      tally.count("crashes followed by the user's own work")
      await tally.attempt(`kill at ${step.label}, then ${interlude}`, () => {
        INTERLUDES[interlude](stage.repo)
        return stage.verify(ran, interlude)
      })
    }
  }
}

export async function failedWrites(trial: Trial) {
  const { stage, tally } = trial
  const cases = stage.steps.flatMap((step) =>
    (['ENOSPC', 'EIO', 'EACCES'] as const)
      .filter((fault) => FAULTS[fault](step))
      .map((fault) => ({ ...step, fault })),
  )
  const verified = new Set<string>()
  for (const step of chosen(trial, cases)) {
    const ran = await strike(trial, step, step.fault)
    if (!ran) continue
    tally.count('failed writes')
    await tally.attempt(`${step.fault} at ${step.label}`, async () => {
      assert.match(ran.stdout, /^\{"ok"/, `no answer: ${ran.stderr}`)
      const { ok, error } = JSON.parse(ran.stdout)
      assert.equal(ok, ran.status === 0)
      // The same calls with the same answer leave the same disk, whichever error led to them.
      const course = [
        ok,
        step.label,
        ...stepsOf(ran.calls).map(({ label }) => label),
        ran.calls.length,
      ].join()
      if (!verified.has(course)) await stage.verify(ran)
      verified.add(course)
      // Node's recursive mkdir reports an I/O error as ENOENT.
      if (step.fault === 'EIO' && step.name === 'mkdir') return
      assert.notEqual(error?.code, 'unexpected', `unexplained: ${error?.message}`)
    })
  }
}

/** The signal comes a moment after some call, while the command runs on. */
export async function randomKills({ stage, tally, random, most }: Trial) {
  for (let kills = 0; kills < most;) {
    const call = Math.floor(random() * stage.calls.length)
    const delay = random() * 4
    // Killed alone, the command leaves its child gits to end by themselves.
    const victim = pick(['command', 'group'] as const, random)
    const interlude = pick([undefined, ...(Object.keys(INTERLUDES) as Interlude[])], random)
    let calls = 0
    const ran = await stage.run((_, kill) => {
      if (calls++ === call) setTimeout(kill, delay, victim)
    })
    if (ran.status !== KILLED) continue
    kills++
    tally.count('random kills')
    const last = Object.values(ran.calls.at(-1)).join(' ')
    await tally.attempt(`${victim} killed after ${last}, then ${interlude ?? 'nothing'}`, () => {
      if (interlude) INTERLUDES[interlude](stage.repo)
      return stage.verify(ran, interlude)
    })
  }
}

export function chosen<T extends Step>({ most, random, at = '' }: Trial, steps: T[]) {
  const named = steps.filter(({ label }) => label.includes(at))
  return sample(named, most, random)
}

export async function strike({ stage, tally }: Trial, { label, name }: Step, fault: Fault) {
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const judge = faultAt(label, fault)
    const ran = await stage.run(judge)
    if (judge.struck) return ran
  }
  const isByChance = label.includes('objects/') || (name === 'write' && !label.endsWith('#1'))
  if (isByChance) tally.count('cases whose step came up only by chance')
  else tally.failures.push(`${label} did not come up again`)
}

/** Whether what the user sees, or what the database has recorded, has just changed. */
function opensNewCase(steps: Step[], step: Step) {
  const last = steps.slice(0, steps.indexOf(step)).findLast(FAULTS.kill)
  if (!last) return false
  return USERS_OWN.test(last.to ?? last.path) || (last.name === 'write' && /-wal$/.test(last.path))
}
