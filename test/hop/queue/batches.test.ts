import t from '../../support/tap.js'
import { doctor } from '../../../src/hop/commands/doctor/doctor.js'
import { landApproved } from '../../../src/hop/commands/land.js'
import { assertSettled, projectOf, setUp } from '../../support/landing.js'
import {
  countRuns,
  hostOf,
  landHere,
  landTogether,
  lineUp,
  proposals,
} from '../../support/queue.js'
import { hook, subjects, withRemote } from '../../support/remotes.js'

const files = (count: number) => Array.from({ length: count }, (_, n) => `touch f${n}`)
const codes = (outcomes) => outcomes.map(({ code }) => code)

t.test('one check and one push serve a batch, and each keeps its own commit', async (t) => {
  const { repo, remote } = withRemote(t)
  const runs = countRuns(repo, 'echo all is well')
  hook(repo, '.git/hooks/commit-msg', 'echo "Seen: $WHO $(git diff --cached --name-only)" >> "$1"')
  hook(repo, '../signer', 'cat > /dev/null; echo "\n[GNUPG:] SIG_CREATED " >&2; echo "by $WHO"')
  repo.git('config', 'gpg.program', repo.path('../signer'))
  repo.git('config', 'commit.gpgSign', 'true')
  const ids = await proposals(repo, files(3))
  const starts = ['ann', 'bob', 'cy'].map(
    (WHO, n) => () => landHere(repo.withEnv({ WHO, GIT_AUTHOR_NAME: WHO }), ids[n]),
  )
  const landed = await Promise.all(await lineUp(repo, starts))

  t.same(runs(), ['f0 f1 f2'])
  t.equal(remote.git('reflog', 'main').split('\n').length, 2, 'the first push, and one more')
  t.equal(
    remote.git('log', '-3', '--format=%s %an %(trailers:key=Seen,separator=)'),
    't2 cy Seen: cy f2\nt1 bob Seen: bob f1\nt0 ann Seen: ann f0',
  )
  t.match(repo.git('cat-file', 'commit', 'HEAD^'), /^gpgsig by bob/m)
  for (const [n, each] of landed.entries()) {
    const evidence = { stateId: ids[n], tree: repo.git('rev-parse', 'HEAD^{tree}'), exitCode: 0 }
    t.has(each, { evidence, sync: { status: 'synced' }, publication: { status: 'current' } })
    t.same([each.evidence.checkedWith, each.output], [ids.toSpliced(n, 1), 'all is well\n'])
  }
  for (const { state, evidence } of [landed[0], landed[2]]) {
    const shown = repo.hop('state', state.id).evidence
    t.same(
      shown.map(({ id }) => id),
      [evidence.id],
      'it is shown once',
    )
  }
  repo.hop('undo', landed[1].state.id)
  t.equal(repo.git('ls-files', 'f*'), 'f0\nf2')
  t.same((await doctor(hostOf(repo))).problems, [])
  assertSettled(t, repo)
})

t.test('the culprit is found by halves, and it alone hears of the failure', async (t) => {
  const { repo } = setUp(t)
  const runs = countRuns(repo, 'if test -e f5; then echo broken; exit 3; fi')
  const ids = await proposals(repo, files(8))
  const outcomes = await landTogether(repo, ids)
  t.same(codes(outcomes), Array(8).fill('landed').with(5, 'check_failed'))
  t.same(
    runs().map((run) => run.slice(-2)),
    ['f7', 'f3', 'f5', 'f4', 'f7'],
  )
  t.same(
    outcomes.map(({ output }) => output),
    Array(8).fill('').with(5, 'broken\n'),
  )
  t.has(outcomes[5].evidence, { stateId: ids[5], exitCode: 3, checkedWith: [ids[4]] })
  const failures = (await projectOf(repo)).evidence.all().filter(({ exitCode }) => exitCode)
  t.same(
    failures.flatMap(({ stateId }) => stateId ?? []),
    [ids[5]],
    'nobody else is blamed',
  )
  assertSettled(t, repo)
})

t.test('a refusal for a conflict, a hook or an edit in the way stops no other', async (t) => {
  const { repo } = setUp(t)
  countRuns(repo)
  hook(repo, '.git/hooks/pre-commit', 'test ! -e litter')
  const scripts = ['echo 0 > b', 'echo 1 > b', 'touch litter', 'touch f3', 'echo 4 > c', 'touch f5']
  const ids = await proposals(repo, scripts)
  repo.write({ c: 'mine' })
  const outcomes = await landTogether(repo, [...ids, ids[3]])
  const expected = 'landed conflict hook_failed landed path_in_the_way landed landed'
  t.equal(codes(outcomes).join(' '), expected)
  t.match(repo.cd(outcomes[1].reconciliation.workspace).read('b'), /^<{7}.*\n0\n/)
  t.same([outcomes[6].alreadyLanded, subjects(repo)], [true, ['t5', 't3', 't0', 'first']])
  assertSettled(t, repo, ' M c')
})

t.test("what each member's hook formats is in its commit, and is checked", async (t) => {
  const { repo } = setUp(t)
  const runs = countRuns(repo, '! grep untidy f*')
  hook(repo, '.git/hooks/pre-commit', 'sed -i s/untidy/tidy/ f*; git add -u')
  const ids = await proposals(repo, ['echo untidy 0 > f0', 'echo untidy 1 > f1'])
  t.same([codes(await landTogether(repo, ids)), runs()], [['landed', 'landed'], ['f0 f1']])
  t.same([repo.git('show', 'HEAD^:f0'), repo.read('f1')], ['tidy 0', 'tidy 1\n'])
  t.same((await doctor(hostOf(repo))).problems, [])
})

t.test('a batch takes only the same check, and no more than hop.batch', async (t) => {
  const { repo } = setUp(t)
  const runs = countRuns(repo)
  const ids = await proposals(repo, files(6))
  repo.git('config', 'hop.batch', '2')
  const starts = ids
    .slice(0, 4)
    .map((id, n) => () => landHere(repo, id, n === 1 ? { command: ['true'] } : {}))
  await Promise.all(await lineUp(repo, starts))
  repo.git('config', 'hop.batch', '1')
  await landTogether(repo, ids.slice(4))
  t.same(
    runs().map((run) => run.replace(/\D/g, '')),
    ['02', '012', '0123', '01234', '012345'],
  )
})

t.test(
  'a set-up that one member breaks is blamed on it, and a busy checkout on none',
  async (t) => {
    const { repo } = setUp(t, { 'package-lock.json': '{}', b: 'b\n' })
    countRuns(repo)
    const ids = await proposals(repo, ['touch f0', 'echo bad > package-lock.json', 'touch f2'])
    repo.git('config', 'hop.setup', '! grep bad package-lock.json')
    repo.git('switch', '-qc', 'side')
    const outcomes = await landTogether(repo, ids)
    t.same(codes(outcomes), ['landed', 'setup_failed', 'landed'])
    repo.git('config', '--unset', 'hop.setup')
    const more = await proposals(repo, ['touch f3', 'touch f4'], 'u')
    for (const { sync } of await landTogether(repo, more, { onto: 'main' })) {
      t.has(sync, { status: 'blocked', reason: 'other_branch', deferred: true })
    }
  },
)

t.test('approved proposals land as one batch, in the order given', async (t) => {
  const { repo } = setUp(t)
  const runs = countRuns(repo)
  const ids = (await proposals(repo, files(3))).reverse()
  await landApproved(
    await projectOf(repo),
    ids.map((state) => ({ state })),
  )
  t.same([runs(), subjects(repo)], [['f0 f1 f2'], ['t0', 't1', 't2', 'first']])
})
