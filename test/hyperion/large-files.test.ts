import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import t from '../support/tap.js'
import { setUp, sql } from '../support/hyperion.js'
import type { Place } from '../support/sandbox.js'

const MB = 2 ** 20
const storeSize = (repo: Place) => 1024 * parseInt(repo.sh('du -sk .git/hyperion'))
const holds = (repo: Place, path: string, bytes: Buffer) =>
  fs.readFileSync(repo.path(path)).equals(bytes)

/** An automatic checkpoint. Returns its id, and what the agent's user is told. */
function turnStarts(repo: Place) {
  const payload = JSON.stringify({ hook_event_name: 'UserPromptSubmit', prompt: 'go' })
  const told = repo.ok('git-hyperion', ['hook', '--agent', 'claude'], payload)
  return { id: sql(repo, 'SELECT id FROM checkpoints ORDER BY seq DESC')[0].id, told }
}

const FILES = {
  random: () => randomBytes(20 * MB),
  text: () =>
    Buffer.from(Array.from({ length: 500_000 }, (_, n) => `${n},a row of a table\n`).join('')),
  zeros: () => Buffer.alloc(20 * MB),
}
for (const [kind, make] of Object.entries(FILES)) {
  t.test(`a few bytes changed or inserted in large ${kind} data cost little`, async (t) => {
    const { repo, workspace } = setUp(t)
    const first = make()
    const changed = Buffer.from(first).fill('edit', 5 * MB, 5 * MB + 9)
    const inserted = Buffer.concat([
      changed.subarray(0, 99),
      Buffer.from('new'),
      changed.subarray(99),
    ])
    const ids: string[] = []
    for (const data of [first, changed, inserted]) {
      repo.write({ data })
      ids.push(await workspace.snapshot())
    }
    const [third, second, { size }] = await workspace.list()
    t.ok(Math.max(second.size, third.size) < MB)
    t.ok(kind === 'random' || size < first.length / 4, 'it is compressed')
    await workspace.discard(ids[0])
    await workspace.rollback(ids[1])
    t.ok(holds(repo, 'data', changed), 'shared pieces outlive the version that brought them')
  })
}

t.test('a process that stays running keeps no second copy of a large file', async (t) => {
  const { repo, workspace } = setUp(t)
  repo.write({ data: randomBytes(10 * MB) })
  await workspace.snapshot()
  for (let waited = 0; waited < 100 && storeSize(repo) > 11 * MB; waited++) await sleep(100)
  t.ok(storeSize(repo) <= 11 * MB)
})

t.test('restoring a large committed file leaves no copy of it', async (t) => {
  const data = Buffer.alloc(9 * MB)
  const { repo, workspace } = setUp(t, { data })
  await workspace.snapshot()
  repo.sh('rm data')
  await workspace.rollback()
  t.ok(holds(repo, 'data', data))
  t.same(fs.readdirSync(repo.path('.git/hyperion/rewrite')), [])
})

t.test('a damaged piece does not spread to the next version', async (t) => {
  const { repo, workspace } = setUp(t)
  const data = randomBytes(2 * MB)
  repo.write({ data })
  await workspace.snapshot()
  sql(repo, "UPDATE pieces SET bytes = x'00' WHERE id = 1")
  fs.appendFileSync(repo.path('data'), 'more')
  await workspace.snapshot()
  t.same((await workspace.doctor()).problems, [])
})

t.test(
  'over the limit, older versions of the largest file go at once, and are named',
  async (t) => {
    const { repo, workspace } = setUp(t)
    repo.git('config', 'hyperion.maxStoreSize', '13m')
    const [asked, medium] = [randomBytes(3 * MB), randomBytes(1.5 * MB)]
    repo.write({ data: asked })
    const askedId = await workspace.snapshot()
    await workspace.dispose()
    const turns = [0, 1, 2].map((n) => {
      repo.write({ data: randomBytes(3 * MB), medium: n ? 'small now' : medium, note: `${n}` })
      return turnStarts(repo)
    })
    t.same(
      turns.map(({ told }) => /dropped older versions of 'data' from/.test(told)),
      [false, false, true],
    )
    t.ok(storeSize(repo) <= 13 * MB)
    t.same(repo.hyperion('doctor').problems, [])
    t.match(repo.hyperion('recover').attempts.at(-1), {
      reason: 'backup_dropped',
      detail: /'data'/,
    })

    const present = fs.readFileSync(repo.path('data'))
    t.match(repo.hyperion('rollback', turns[0].id), {
      dropped: ['data'],
      modified: ['medium', 'note'],
      warnings: [/cannot restore 'data'/],
    })
    t.ok(holds(repo, 'data', present) && holds(repo, 'medium', medium))

    repo.hyperion('rollback', askedId)
    t.ok(holds(repo, 'data', asked))
    repo.git('config', 'hyperion.maxStoreSize', '0')
    turnStarts(repo)
    repo.hyperion('redo')
    t.ok(holds(repo, 'data', present), 'what redo needs keeps its first day')
    repo.hyperion('rollback', askedId)
    t.ok(holds(repo, 'data', asked), 'what was asked for stays')
    repo.hyperion('rollback', turns[1].id)
    t.equal(repo.read('note'), '1', 'small files keep their first day')
  },
)

t.test('a dropped version that was staged is left out, and is saved if it returns', async (t) => {
  const { repo, workspace } = setUp(t)
  const data = randomBytes(2 * MB)
  repo.write({ data, note: 'note' }).git('add', '.')
  const { id } = turnStarts(repo)
  repo.sh('git rm -qf data note; git prune')
  turnStarts(repo)
  repo.git('config', 'hyperion.maxStoreSize', '1m')
  t.same((await workspace.gc()).dropped, ['data'])
  t.hasStrict(await workspace.rollback(id), { dropped: ['data'], staged: ['note'] })

  for (const { checkpointId } of await workspace.list())
    if (checkpointId !== id) await workspace.discard(checkpointId)
  repo.write({ data })
  await workspace.snapshot()
  repo.sh('rm data')
  await workspace.rollback()
  t.ok(holds(repo, 'data', data))
})
