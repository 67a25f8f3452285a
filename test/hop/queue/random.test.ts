// Batches give the result of landing one by one, in order.
import t from '../../support/tap.js'
import { assertSettled, setUp } from '../../support/landing.js'
import { countRuns, landTogether, proposals } from '../../support/queue.js'
import { hook, subjects } from '../../support/remotes.js'
import { runs } from '../../torture/harness/fuzzing.js'
import { pick, randomFrom } from '../../torture/harness/tally.js'

const { seed: firstSeed, numRuns } = runs(2)

/** No later proposal can mend these, since none removes a file. */
const CHECK = '! ls broken.* && ! { ls left.* && ls right.*; }'

const KINDS = ['good', 'good', 'good', 'broken', 'left', 'right', 'unhooked']

/** What landing them one by one gives. Two that write the same one of `b` and `c` conflict. */
function oneByOne(changes: { kind: string; writes?: string }[]) {
  const landed = new Set<string>()
  return changes.map(({ kind, writes }) => {
    if (writes && landed.has(writes)) return 'conflict'
    if (kind === 'unhooked') return 'hook_failed'
    const rival = { left: 'right', right: 'left' }[kind]
    if (kind === 'broken' || (rival && landed.has(rival))) return 'check_failed'
    landed.add(kind).add(writes)
    return 'landed'
  })
}

for (let seed = firstSeed; seed < firstSeed + numRuns; seed++) {
  t.test(`seed ${seed}`, async (t) => {
    const random = randomFrom(seed)
    const changes = Array.from({ length: pick([5, 7, 9], random) }, () => ({
      kind: pick(KINDS, random),
      writes: pick([undefined, undefined, 'b', 'c'], random),
    }))
    const { repo } = setUp(t)
    countRuns(repo, CHECK)
    repo.git('config', 'hop.batch', pick(['0', '0', '0', '3'], random))
    if (changes.some(({ kind }) => kind === 'unhooked')) {
      hook(repo, '.git/hooks/pre-commit', '! ls unhooked.*')
    }
    const scripts = changes.map(
      ({ kind, writes }, n) => `echo ${n} | tee ${kind}.${n} ${writes ?? ''}`,
    )
    const outcomes = await landTogether(repo, await proposals(repo, scripts))

    const expected = oneByOne(changes)
    t.same(
      outcomes.map(({ code }) => code),
      expected,
      JSON.stringify(changes),
    )
    const landed = [...expected.keys()].filter((n) => expected[n] === 'landed')
    t.same(subjects(repo).reverse(), ['first', ...landed.map((n) => `t${n}`)])
    t.equal(
      repo.git('ls-files', '*.*'),
      landed
        .map((n) => `${changes[n].kind}.${n}`)
        .sort()
        .join('\n'),
    )
    assertSettled(t, repo)
  })
}
