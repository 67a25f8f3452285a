// Landings in processes of their own, which are watched, interrupted, suspended and killed.
import t from '../../support/tap.js'
import { hasEnded } from '../../../src/system/process-state.js'
import { assertSettled, setUp } from '../../support/landing.js'
import { countRuns, landHere, lineUp, proposals, queueOf } from '../../support/queue.js'
import { until } from '../../support/until.js'
import { subjects, TOKEN, withRemote } from '../../support/remotes.js'
import { Sandbox } from '../../support/sandbox.js'

const linux = { skip: process.platform !== 'linux' && 'needs /proc' }

/** The first run hangs, and all later ones pass. */
const HANGS_ONCE = `if mkdir ~/once 2> /dev/null; then
  echo $$ > ~/pid; printf 'token ${TOKEN}\\nhalf ${TOKEN.slice(0, 20)}'; sleep 300
fi`

/** Starts a batch of `count` landings, and returns once its check hangs. */
async function hungBatch(t, count: number, repo = setUp(t).repo) {
  const runs = countRuns(repo, HANGS_ONCE)
  const ids = await proposals(
    repo,
    Array.from({ length: count }, (_, n) => `touch f${n}`),
  )
  const landings = await lineUp(
    repo,
    ids.map((id) => () => repo.start('git-hop', ['land', id])),
  )
  t.teardown(() => landings.forEach(({ child }) => child.kill('SIGKILL')))
  await until(async () => (await queueOf(repo)).check?.output)
  const checkEnds = () => until(() => hasEnded(Number(repo.read('../home/pid'))))
  return { repo, runs, landings, checkEnds }
}

t.test('the queue and its check are visible, and cancel stops a hung check', async (t) => {
  const { repo, runs, landings, checkEnds } = await hungBatch(t, 2)
  const [late] = await proposals(repo, ['touch f2'], 'late')
  const waiting = repo.start('git-hop', ['land', late])
  let said = ''
  waiting.child.stderr.on('data', (text) => (said += text))
  await until(() => said.endsWith('\n'))
  t.match(said, /^waiting as number 3 in the queue, behind 't0', 't1'/)
  const { entries, check } = await queueOf(repo)
  t.same(
    entries.map(({ position, title, status }) => `${position} ${title} ${status}`),
    ['1 t0 checking', '2 t1 checking', '3 late0 waiting'],
  )
  t.same([check.attemptIds.length, check.output], [2, 'token [REDACTED]\nhalf '])
  t.notMatch(check.command.join(), TOKEN)

  repo.hop('cancel', 't1')
  await checkEnds()
  const ran = await Promise.all([...landings, waiting].map(({ done }) => done))
  t.same(
    ran.map(({ status }) => status),
    [0, 23, 0],
  )
  t.match(ran[1].stderr, /'t1' was cancelled/)
  t.same([runs(), await queueOf(repo)], [['f0 f1', 'f0 f2'], { entries: [] }])
})

for (const [who, signal] of [
  [1, 'SIGINT'],
  [0, 'SIGINT'],
  [0, 'SIGKILL'],
] as const) {
  const role = who === 0 ? 'runs the check' : 'waits'
  t.test(`after a ${signal} to the one that ${role}, the other is checked again`, async (t) => {
    const { repo, runs, landings, checkEnds } = await hungBatch(t, 2)
    landings[who].child.kill(signal)
    await checkEnds()
    t.equal((await landings[1 - who].done).status, 0)
    t.not((await landings[who].done).status, 0)
    t.same(
      [runs(), subjects(repo)],
      [
        ['f0 f1', `f${1 - who}`],
        [`t${1 - who}`, 'first'],
      ],
    )
    assertSettled(t, repo)
  })
}

t.test('a suspended landing is passed, its check ended, and it lands later', linux, async (t) => {
  const { repo, runs, landings, checkEnds } = await hungBatch(t, 2)
  landings[0].child.kill('SIGSTOP')
  t.equal((await landings[1].done).status, 0)
  await checkEnds()
  t.has((await queueOf(repo)).entries, [{ title: 't0', status: 'suspended' }])
  landings[0].child.kill('SIGCONT')
  t.equal((await landings[0].done).status, 0)
  t.same(
    [runs(), subjects(repo)],
    [
      ['f0 f1', 'f1', 'f0 f1'],
      ['t0', 't1', 'first'],
    ],
  )
  t.same(
    repo.hop('export').evidence.filter(({ exitCode }) => exitCode),
    [],
  )
})

t.test("cancel stops the check of a task's branch", async (t) => {
  const { repo, remote } = withRemote(t)
  repo.git('config', 'hop.land', 'branch')
  const { landings, checkEnds } = await hungBatch(t, 1, repo)
  repo.hop('cancel', 't0')
  await checkEnds()
  t.same([(await landings[0].done).status, remote.git('branch')], [23, '* main'])
})

t.test('a check that belongs to no attempt can be stopped too', async (t) => {
  const { repo } = setUp(t)
  await landHere(repo, (await proposals(repo, ['touch f0']))[0])
  countRuns(repo, HANGS_ONCE)
  const undoing = repo.start('git-hop', ['--json', 'undo'])
  await until(async () => (await queueOf(repo)).check?.output)
  t.same(repo.hop('cancel', '--check').stopped, ['Revert "t0"'])
  t.match(await undoing.done, { status: 23, stdout: /"check_stopped"/ })
  await until(() => hasEnded(Number(repo.read('../home/pid'))))
  t.same(subjects(repo), ['t0', 'first'])
  t.equal(repo.json('hop', 'cancel', '--check').error.code, 'no_running_check')
})

t.test('cancel stops a check that the server had its caller run', async (t) => {
  const repo = new Sandbox(t, { server: true }).repo({ a: 'a\n' })
  countRuns(repo, `test -e mine || exit 0; ${HANGS_ONCE}`)
  const [id] = await proposals(repo, ['touch f0'])
  repo.hop('check', id)
  // The landing seems to need no check, until it takes in this commit.
  repo.write({ mine: '' }).commit()
  const landing = repo.start('git-hop', ['land', id])
  await until(async () => (await queueOf(repo)).check?.output)
  repo.hop('cancel', 't0')
  t.equal((await landing.done).status, 23)
  await until(() => hasEnded(Number(repo.read('../home/pid'))))
})

t.test('a landing with other rights is in no batch with ours', async (t) => {
  const { repo } = setUp(t)
  const runs = countRuns(repo)
  const ids = await proposals(repo, ['touch f0', 'touch f1'])
  const other = () => repo.start('sh', ['-c', `umask 027; exec git-hop land ${ids[1]}`]).done
  await Promise.all(await lineUp<unknown>(repo, [() => landHere(repo, ids[0]), other]))
  t.same(runs(), ['f0', 'f0 f1'])
})
