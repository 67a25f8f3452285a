// What a tree needs besides its files: ports, build caches, projects beside it, hooks and teardown.
import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:net'
import t from '../../support/tap.js'
import { begin, sql } from '../../support/attempts.js'
import { assertRefused, setUp } from '../../support/landing.js'

const needsCargo = { skip: spawnSync('cargo', ['-V']).status !== 0 && 'needs Cargo' }
const checked = (ws, script) => ws.hop('check', '--', 'sh', '-ec', script).evidence.output.trim()

t.test('a port that is in use goes to no attempt and no check', async (t) => {
  const { repo } = setUp(t)
  const listen = async (port) => {
    const server = createServer().listen(port, '127.0.0.1')
    t.teardown(() => server.close())
    await once(server, 'listening')
    return server.address().port
  }
  const busy = await listen(0)
  repo.git('config', 'hop.portBase', String(busy - 13))
  const { ws, attempt } = begin(repo)
  t.ok(attempt.port > busy, 'all ten must be free')
  await listen(attempt.port)
  const lent = Number(checked(ws, 'echo $HOP_PORT'))
  t.ok(Math.abs(lent - attempt.port) >= 10, "a check does not meet the workspace's server")
})

t.test('a build folder that all checkouts share is replaced by one for each tree', async (t) => {
  const { repo } = setUp(t, { 'Cargo.toml': '', '.gitignore': 'target\n' })
  const { ws } = begin(repo)
  const build = 'dir=${CARGO_TARGET_DIR:-target}; mkdir -p $dir; echo >>$dir/runs; wc -l $dir/runs'
  checked(ws, build)
  t.equal(checked(ws, build), '2 target/runs', "Cargo's default one stays warm")
  const shared = ws.withEnv({ CARGO_TARGET_DIR: repo.path('target') })
  t.match(checked(shared, build), /^1 .*repo\.hop\/private\//)
  repo.write({ '../home/.cargo/config.toml': '[build]\ntarget-dir = "/shared"\n' })
  const own = checked(ws, build)
  t.match(own, /^2 .*repo\.hop\/private\//)
  const inWorkspace = ws.sh('eval "$(git hop env)"; echo $CARGO_TARGET_DIR')
  t.match(inWorkspace, 'repo.hop/private/')
  t.notMatch(own, inWorkspace)
})

t.test('code that does not compile fails, whatever another tree built', needsCargo, async (t) => {
  const { sandbox, repo } = setUp(t, {
    'Cargo.toml': '[package]\nname = "app"\n[dependencies]\nlib = { path = "../lib" }\n',
    '.gitignore': 'Cargo.lock\n',
    'src/lib.rs': 'pub fn one() {}\n',
  })
  repo.write({ '../lib/Cargo.toml': '[package]\nname = "lib"\n', '../lib/src/lib.rs': '' })
  const { ws } = begin(
    repo.withEnv({
      CARGO_TARGET_DIR: `${sandbox.dir}/target`,
      RUSTUP_HOME: process.env.RUSTUP_HOME ?? `${process.env.HOME}/.rustup`,
    }),
  )
  const cargo = ['cargo', 'check', '--offline']
  // The check's tree holds the broken file before the sound one is built elsewhere.
  ws.write({ 'src/lib.rs': 'broken\n' }).hop('check', '--', 'true')
  repo.withEnv(ws.env).ok('cargo', cargo.slice(1))
  assertRefused(t, ws.json('hop', 'check', '--', ...cargo), 'check_failed', 22)
  ws.write({ 'src/lib.rs': 'pub fn two() {}\n' }).hop('land', '--summary', 'Two', '--', ...cargo)
})

t.test('projects that a manifest names beside the checkout are found, and no others', async (t) => {
  const { repo } = setUp(t, { 'go.mod': 'replace a => ../a\n', Makefile: 'OUT = ../out\n' })
  repo.write({ '../a/go.mod': 'replace b => ../b/sub', '../b/sub/go.mod': '', '../c/go.mod': '' })
  repo.write({ '../out/built': '' })
  const { ws } = begin(repo)
  const beside = 'ls .. | grep -v hop- | xargs'
  t.same([ws.sh(beside), checked(ws, beside)], ['a b', 'a b'])
  ws.write({ 'deep/package.json': '["file:../../c", "file:../../repo"]' })
  t.equal(checked(ws, beside), 'a b c', 'and never the root')
  t.notMatch(repo.git('hop', 'doctor'), 'does not know')
  repo.hop('gc', '--all')
  t.ok(repo.exists('../a/go.mod'))
})

t.test('a check finds a submodule at its commit, whatever the last check left', async (t) => {
  const { sandbox, repo } = setUp(t)
  const lib = sandbox.repo({ v: '1' }, 'lib')
  repo.git('submodule', 'add', '-q', lib.root)
  repo.commit()
  repo.git('config', 'hop.setup', 'git submodule -q update --init')
  const { ws } = begin(repo)
  checked(ws, 'echo patch >lib/v')
  t.equal(checked(ws, 'cat lib/v'), '1')
  repo.git('config', '--unset', 'hop.setup')
  lib.write({ v: '2' }).commit()
  ws.git('submodule', 'update', '--remote')
  t.equal(checked(ws, 'ls lib'), '', 'as in a new worktree')
})

t.test('an unfinished attempt is not torn down for being idle', async (t) => {
  const { repo } = setUp(t)
  repo.git('config', 'hop.teardown', 'touch ~/torn')
  begin(repo)
  sql(repo, 'UPDATE attempts SET active_at = 0')
  t.match(repo.hop('gc').kept, [{ reason: /hop\.teardown/ }])
  t.notOk(repo.exists('../home/torn'))
})
