import fs from 'node:fs'
import t from '../../support/tap.js'
import {
  assertRefused,
  assertSettled,
  landed,
  LINES,
  propose,
  setUp,
  snapshot,
} from '../../support/landing.js'
import { Sandbox } from '../../support/sandbox.js'

t.test('init makes HEAD the first accepted state, and moves nothing', async (t) => {
  const { repo } = setUp(t)
  repo.sh('echo staged > b; git add b; echo edited > c')
  const before = snapshot(repo)
  const { state, created } = repo.hop('init')
  t.match(state, { id: /^A_/, origin: 'initial', commit: repo.git('rev-parse', 'HEAD') })
  t.equal(repo.git('rev-parse', `refs/hop/states/${state.id}`), state.commit)
  t.same([created, repo.hop('init').created], [true, false])
  t.same(snapshot(repo), before)
  assertSettled(t, repo, 'M  b\n M c')
})

t.test('without a project or a branch, one clear error and nothing written', async (t) => {
  const { repo } = setUp(t)
  for (const command of ['status', 'land', 'sync', 'sync-git', 'capture', 'undo']) {
    assertRefused(t, repo.json('hop', command), 'not_initialized', 1)
  }
  repo.sh('git switch -q --detach; git commit -q --allow-empty -m Adrift')
  assertRefused(t, repo.json('hop', 'init'), 'detached_head')
  assertRefused(t, repo.json('hop', 'begin', 'a prompt'), 'detached_head')
  t.notOk(repo.exists('.git/hop'))
})

t.test("detached at a branch's tip, init and begin take that branch", async (t) => {
  for (const command of [['init'], ['begin', 'a prompt']]) {
    const { repo } = setUp(t)
    repo.git('switch', '-q', '--detach')
    repo.hop(...command)
    const commit = repo.git('rev-parse', 'HEAD')
    t.match(repo.hop('status'), { branch: null, accepted: { commit, branch: 'refs/heads/main' } })
    t.match(repo.hop('begin', 'a prompt').notes, [/detached.*'main'/])
  }
})

t.test('two attempts edit distant lines of one file, and both land', async (t) => {
  const { repo } = setUp(t)
  const first = propose(repo, "sed -i '1s/$/ one/' a", 'First\n\nWhy.', '--agent', 'ann')
  const second = propose(repo, "sed -i '20s/$/ two/' a", 'Second')
  const { state, sync } = first.workspace.hop('land', '--', 'grep', '-q', 'one', 'a')
  t.equal(sync.status, 'synced')
  t.equal(
    repo.git('log', '-1', '--format=%an <%ae>%n%B'),
    `Test <test@example.com>\nFirst\n\nWhy.\n\nHop-State: ${state.id}\nHop-Agent: ann\n`,
  )
  repo.hop('land', second.id.slice(0, 8), '--', 'sh', '-c', 'grep one a && grep two a')
  t.equal(repo.read('a'), LINES.replace('line 1', '$& one').replace('line 20', '$& two'))
  t.equal(repo.git('diff-files'), '', 'the index has stat data, without a refresh')
  t.equal(repo.git('log', '--format=%s'), 'Second\nFirst\nfirst')
  t.match(repo.git('reflog', '-1', 'main'), /hop: A_/)
  assertSettled(t, repo)
  repo.git('fsck', '--strict')
})

t.test('every kind of change reaches the root', async (t) => {
  const { repo } = setUp(t, {
    gone: '1',
    moved: LINES,
    run: 'x',
    'dir/f': 'f',
    file: 'x',
    link: '',
  })
  const { id, workspace } = propose(
    repo,
    `rm gone; mkdir to; mv moved to/; chmod +x run; rm -r dir; echo d > dir
     rm file; mkdir file; echo f > file/f; ln -sf run link; echo odd > $'\\xff [x]\\n'`,
  )
  repo.hop('land', id)
  t.same(repo.picture(), workspace.picture())
  t.equal(repo.git('diff-files'), '')
  assertSettled(t, repo)
})

t.test('a landing of many files leaves the index fresh', async (t) => {
  const { repo } = setUp(t)
  landed(repo, 'mkdir many; for n in $(seq 320); do echo $n > many/$n; done')
  t.equal(repo.git('diff-files'), '')
  assertSettled(t, repo)
})

t.test('a proposal is frozen, and lands once', async (t) => {
  const { repo } = setUp(t)
  const { id, workspace } = propose(repo, 'echo proposed > b')
  workspace.write({ b: 'later' })
  const { state } = repo.hop('land', id)
  t.match(repo.hop('land', id), { alreadyLanded: true, state: { id: state.id } })
  t.equal(repo.read('b'), 'proposed\n')
  t.equal(repo.git('rev-list', '--count', 'HEAD'), '2')
})

t.test('when a task lands a second time, only the new part lands', async (t) => {
  const { repo } = setUp(t)
  const { id: older, workspace } = propose(repo, 'echo draft > b')
  workspace.write({ b: 'one\n', c: 'one\n' }).hop('land', '--summary', 'One')
  repo.write({ c: 'mine\n' }).commit()
  workspace.write({ b: 'two\n' }).hop('land', '--summary', 'Two')
  t.same([repo.read('b'), repo.read('c')], ['two\n', 'mine\n'])
  assertRefused(t, repo.json('hop', 'land', older), 'superseded')
  assertSettled(t, repo)
})

t.test('work that the branch already has makes no empty commit', async (t) => {
  const { repo } = setUp(t)
  const { id } = propose(repo, 'echo same > b')
  const tip = repo.write({ b: 'same\n' }).commit()
  t.equal(repo.hop('land', id).state.commit, tip)
  assertSettled(t, repo)
})

t.test('a repository with no commit gets its first from a landing', async (t) => {
  const repo = new Sandbox(t).repo()
  landed(repo, 'echo hello > a', 'Start')
  t.equal(repo.git('log', '--format=%s:%P'), 'Start:')
  assertSettled(t, repo)
  repo.git('fsck')
})

t.test('each branch has a lineage of its own', async (t) => {
  const { repo } = setUp(t)
  repo.git('branch', 'side')
  const { id } = propose(repo, 'echo side > b')
  assertRefused(t, repo.json('hop', 'land', id, '--onto', 'nowhere'), 'unknown_branch', 1)
  const { state, sync } = repo.hop('land', id, '--onto', 'side')
  t.equal(sync.reason, 'other_branch')
  landed(repo, 'echo main > c')
  t.equal(repo.read('b'), 'b\n')
  t.same(repo.hop('status').othersBehind, ['side'])
  repo.git('switch', '-q', 'side')
  repo.hop('sync')
  t.same([repo.read('b'), repo.read('c')], ['side\n', 'c\n'])
  t.equal(repo.git('rev-parse', 'HEAD'), state.commit)
  assertSettled(t, repo)
})

t.test('without an identity, nothing is accepted and the error says what to set', async (t) => {
  const { repo } = setUp(t)
  const { id } = propose(repo, 'echo x > b')
  repo.sh('git config --global --remove-section user; git config user.useConfigOnly true')
  assertRefused(t, repo.json('hop', 'land', id), 'no_identity', 1)
  assertSettled(t, repo)
})

t.test('a read-only .git or hop.db is named, and a retry works', async (t) => {
  const { repo } = setUp(t)
  const { id } = propose(repo, 'echo x > b')
  // Root may write anywhere, unless it gives that power up.
  const limited = ['setpriv', '--bounding-set=-dac_override', '--inh-caps=-dac_override']
  const [program, ...args] = [
    ...(process.getuid() === 0 ? limited : []),
    'git-hop',
    '--json',
    'land',
    id,
  ]
  for (const path of ['.git/objects', '.git/hop/hop.db']) {
    const { mode } = fs.statSync(repo.path(path))
    fs.chmodSync(repo.path(path), 0o500)
    const { error } = JSON.parse(repo.run(program, args).stdout)
    t.match(error, { code: 'no_access', message: repo.path(path) })
    fs.chmodSync(repo.path(path), mode)
  }
  repo.ok(program, args)
  assertSettled(t, repo)
})

t.test('the server gives the same results, and may be killed between commands', async (t) => {
  const sandbox = new Sandbox(t, { server: true })
  const repo = sandbox.repo({ a: LINES, b: 'b\n' })
  const ids = [1, 20].map((line) => propose(repo, `sed -i '${line}s/$/!/' a`).id)
  for (const id of ids) {
    const { state } = repo.write({ b: id }).hop('land', id, '--', 'true')
    t.match(repo.hop('status'), { accepted: { id: state.id }, edits: ['b'] })
    sandbox.killServers()
  }
  t.same(repo.hop('capture').paths, ['b'])
  t.equal(repo.read('a').split('!').length, 3)
  assertSettled(t, repo)
})

t.test("a proposal cannot write into Hop's own folder", async (t) => {
  const { repo } = setUp(t)
  const { id } = propose(repo, 'mkdir .hop; echo x > .hop/planted; git add -f .hop; echo x > b')
  repo.json('hop', 'land', id)
  t.notOk(repo.exists('.hop/planted'))
  t.equal(repo.git('ls-files', '.hop'), '')
})
