// Format 1 kept hop.db and the worktrees in the checkout's `.hop/`.
import fs from 'node:fs'
import t from '../support/tap.js'
import { unpackStores } from '../support/old-store.js'
import { Sandbox } from '../support/sandbox.js'

function setUp(t) {
  const sandbox = new Sandbox(t)
  const { repo, open, proposal } = unpackStores(
    sandbox.at(`${sandbox.dir}/top`),
    '0.1.0-open.tar.gz',
  )
  const old = repo.cd(`../${open.workspace}`)
  const moved = repo.cd(old.root.replace('/.hop/', '.hop/'))
  return { repo, proposal, old, moved, attempt: open.attempt }
}

const workIn = (place) => [place.picture(), place.git('status', '--porcelain', '--untracked-files')]

t.test('the first command moves the records, the workspace and the trash', async (t) => {
  const { repo, old, moved, attempt, proposal } = setUp(t)
  const work = workIn(old)
  const { stderr } = repo.json('hop', 'history')
  t.match(stderr, `moved the workspace of '${attempt}' to '${moved.root}'`)
  t.notOk(repo.exists('.hop'))
  t.same(workIn(moved), work)
  t.equal(moved.hop('env').HOP_ATTEMPT_ID, attempt)
  t.same(repo.hop('doctor'), { ...repo.hop('doctor'), problems: [], notes: [] })
  moved.hyperion('doctor', '--repair')
  moved.hyperion('rollback')
  t.same([moved.exists('e'), moved.read('d')], [false, 'edited\n'], 'its checkpoints came along')
  const { workspace } = repo.hop('prompt', '--from', proposal, 'go on')
  t.equal(repo.cd(workspace).read('.env'), 'KEY=parked\n')
})

t.test('a workspace stays for as long as a process uses it', async (t) => {
  const { repo, old, moved } = setUp(t)
  const { child, done } = old.start('sleep', ['300'])
  t.teardown(() => void child.kill())
  repo.hop('status')
  t.same(
    [old.exists('e'), repo.exists('.hop/hop.db'), repo.exists('.hop/.git')],
    [true, false, false],
  )
  t.equal(repo.read('.hop/.gitignore'), '*\n')
  t.equal(old.hop('propose', '--summary', 'Works there').proposal.kind, 'proposal')
  child.kill()
  await done
  repo.hop('status')
  t.same([repo.exists('.hop'), moved.read('e')], [false, 'unsaved\n'])
})

t.test("with 'hop.workspaceRoot=.hop' only the records move", async (t) => {
  const { repo, old } = setUp(t)
  repo.git('config', 'hop.workspaceRoot', '.hop')
  t.same(repo.hop('doctor').problems, [])
  t.same(
    [old.read('e'), repo.exists('.hop/hop.db'), repo.exists('../repo.hop')],
    ['unsaved\n', false, false],
  )
})

t.test('the workspace moves to another mount', { skip: !fs.existsSync('/dev/shm') }, async (t) => {
  const { repo, old, attempt } = setUp(t)
  const elsewhere = fs.mkdtempSync('/dev/shm/hop-test-')
  t.teardown(() => fs.rmSync(elsewhere, { recursive: true }))
  old.sh(String.raw`echo odd > $'\xff'; ln -s nowhere link; chmod 600 e`)
  const work = workIn(old)
  repo.git('config', 'hop.workspaceRoot', elsewhere)
  const workspace = repo.hop('env', attempt).HOP_WORKSPACE
  t.ok(workspace.startsWith(elsewhere))
  t.same(workIn(repo.cd(workspace)), work)
  t.notOk(repo.exists('.hop'))
})

t.test("our post-checkout block is upgraded, and husky's line is printed", async (t) => {
  const { repo } = setUp(t)
  const line = 'if test -d .hop && command -v git-hop >/dev/null; then'
  repo.write({ '.husky/post-checkout': `${line}\r\n` })
  t.equal(repo.hop('hooks', 'status').hooks[0].state, 'outdated')
  t.match(repo.json('hop', 'history').stderr, /\.husky\/post-checkout.*\n.*--git-dir\)\/hop/)
  t.equal(repo.hop('hooks', 'status').hooks[0].state, 'installed')
  t.equal(repo.read('.husky/post-checkout'), `${line}\r\n`)
})

t.test(
  'a hop.db that the old release made after the move is kept, and replaces nothing',
  async (t) => {
    const { repo } = setUp(t)
    repo.sh('mkdir -p ~/again; cp -a .hop/.git .hop/hop.db* ~/again')
    const { attempt } = repo.hop('begin', 'after the move')
    repo.sh('cp -a ~/again .hop')
    t.match(repo.json('hop', 'env', attempt.id), { ok: true, stderr: /kept a second hop\.db/ })
    t.match(repo.sh('ls .git/hop/replaced-*'), 'hop.db')
  },
)

t.test('a restored backup keeps its workspace, and leaves the moved one alone', async (t) => {
  const { repo, old, moved, attempt } = setUp(t)
  repo.sh('cp -a . ../backup')
  repo.hop('status')
  moved.write({ e: 'newer\n' })
  repo.sh('cd ..; mv repo renamed; mv backup repo')
  const before = moved.picture()
  t.equal(repo.hop('env', attempt).HOP_WORKSPACE, old.root)
  t.same([old.read('e'), moved.picture()], ['unsaved\n', before])
})

t.test('a move that was cut short is finished, and says what it set aside', async (t) => {
  const { repo, old, moved } = setUp(t)
  repo.sh(`mkdir -p ../repo.hop/workspaces; cp -a ${old.root} ${moved.root}`)
  old.write({ e: 'edited since\n' })
  t.match(repo.json('hop', 'history').stderr, 'an earlier move was cut short')
  t.same([moved.read('e'), repo.sh('cat ../repo.hop/trash/*/e')], ['unsaved\n', 'edited since'])
})

t.test('a parked attempt never gets its files from a part copy of its bin', async (t) => {
  const { repo, proposal } = setUp(t)
  repo.hop('status')
  repo.sh('cd ../repo.hop/trash; mkdir $(echo 1*-parked-* | sed s/^1/2/).hop-tmp')
  const { workspace } = repo.hop('prompt', '--from', proposal, 'go on')
  t.equal(repo.cd(workspace).read('.env'), 'KEY=parked\n')
})
