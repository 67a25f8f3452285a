// Two landings share a batch, in two processes. At each of their steps in turn, either both are
// killed, or the one that has the turn is, and the other must take over.
import assert from 'node:assert/strict'
import { projectOf } from '../../support/landing.js'
import { type Interlude, INTERLUDES } from '../harness/interludes.js'
import { FAULTS, labeller } from '../harness/steps.js'
import { pick, sample } from '../harness/tally.js'
import { FOLLOWERS_ANSWER } from '../scenarios/hop.js'
import type { Trial } from './faults.js'

export async function batchKills({ stage, tally, random, most }: Trial) {
  const { repo } = stage
  const accepted = async () =>
    (await projectOf(repo)).states.all().filter(({ origin }) => origin === 'proposal').length
  const cases = stage.steps
    .filter(FAULTS.kill)
    .flatMap((_, number) => ['both', 'the leader'].map((victim) => ({ number, victim })))

  for (const { number, victim } of sample(cases, most, random)) {
    // The steps of two processes interleave by chance, so they go by their number and not by name.
    const label = labeller()
    const steps: string[] = []
    const ran = await stage.run((call, strike) => {
      const step = call.name !== 'watch' && label(call)
      if (!step || !FAULTS.kill(call) || steps.push(step) !== number + 1) return
      return victim === 'both' ? 'kill' : strike('command')
    })
    if (steps.length <= number) continue
    const interlude = pick([undefined, ...(Object.keys(INTERLUDES) as Interlude[])], random)
    tally.count(`kills of ${victim} in a batch`)
    await tally.attempt(
      `${victim} killed at ${steps[number]}, then ${interlude ?? 'nothing'}`,
      async () => {
        if (victim === 'both') assert.notEqual(await accepted(), 1, 'half of the batch is accepted')
        else if (repo.exists(FOLLOWERS_ANSWER)) {
          assert.match(repo.read(FOLLOWERS_ANSWER), /^\{"ok":true/, 'the other did not land')
        }
        if (interlude) INTERLUDES[interlude](repo)
        await stage.verify(ran, interlude)
      },
    )
  }
}
