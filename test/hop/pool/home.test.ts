// Where Hop's records and worktrees are, and that no other clone touches them.
import { spawnSync } from 'node:child_process'
import t from '../../support/tap.js'
import { begin } from '../../support/attempts.js'
import { assertRefused, propose, setUp } from '../../support/landing.js'

const noMounts = spawnSync('unshare', ['-m', 'true']).status !== 0 && 'needs mount namespaces'

t.test('nothing of Hop is in the checkout, and no path has a dot folder', async (t) => {
  const { repo, sandbox } = setUp(t)
  const names = () => repo.sh('find -L . -name .git -prune -o -print | sort')
  const before = names()
  const { workspace } = propose(repo, 'echo more >> b')
  const where = 'pwd >> ~/ran-in'
  workspace.hop('check', '--', 'sh', '-c', where)
  workspace.hop('land', '--recheck', '--', 'sh', '-c', where)
  t.equal(names(), before)
  t.same(
    [workspace.root, ...repo.sh('cat ~/ran-in').split('\n')].map((path) =>
      path.replace(/hop-\w+$/, ''),
    ),
    ['workspaces', 'checks', 'integration'].map((kind) => `${sandbox.dir}/repo.hop/${kind}/`),
  )
  t.equal(repo.sh('stat -c %a .git/hop ../repo.hop'), '700\n700')
  repo.git('clean', '-qffdx')
  t.same([repo.hop('doctor').problems, workspace.read('b')], [[], 'b\nmore\n'])
})

t.test("where the place beside the checkout will not do, the user's folder is used", async (t) => {
  const { repo, sandbox } = setUp(t)
  const inner = sandbox.repo({ x: 'x' }, 'repo/.inner')
  repo.sh('touch ../repo.hop')
  for (const each of [inner, repo]) {
    t.match(
      begin(each).workspace.replace(repo.env.HOME, '~'),
      /^~\/hop-trees\/[^./]+\/workspaces\//,
    )
  }
  t.notOk(repo.exists('.inner.hop'))
})

t.test("'hop.workspaceRoot=.hop' keeps the worktrees inside, ignored and untracked", async (t) => {
  const { repo, sandbox } = setUp(t)
  repo.git('config', 'hop.workspaceRoot', '.hop')
  const { ws } = begin(repo)
  t.ok(ws.root.startsWith(repo.path('.hop/workspaces/')))
  t.same([repo.read('.hop/.gitignore'), repo.git('status', '--porcelain')], ['*\n', ''])
  ws.write({ b: 'work\n' })
  repo.sh('git clean -qfdx; : > .git/info/exclude')
  t.same(
    repo.hop('doctor', '--repair').repaired.map(({ code }) => code),
    ['folder_not_excluded'],
  )
  ws.hop('land', '--summary', 'Work', '--', 'true')
  t.same([repo.read('b'), repo.read('.hop/.gitignore')], ['work\n', '*\n'])

  const tracking = sandbox.repo({ '.hop/x': 'x' }, 'tracking')
  tracking.git('config', 'hop.workspaceRoot', '.hop')
  assertRefused(t, tracking.json('hop', 'begin', 'x'), 'state_folder_tracked')
})

t.test(
  'a mounted checkout keeps its workspaces, whatever mount .git is on',
  { skip: noMounts },
  async (t) => {
    const { repo } = setUp(t)
    const script = `mount --bind "$PWD" "$PWD"; cd "$PWD"; mount --bind .git .git
    cd "$(git hop begin work)"; pwd; echo work > b
    git hop land --summary Work -- pwd 2>&1; git hop complete --summary Done`
    const { status, stdout, stderr } = repo.run('unshare', ['-m', 'sh', '-ec', script])
    t.equal(status, 0, stderr)
    t.match(stderr, /the checkout is a mount point/)
    t.match(stdout, /repo\/\.hop\/workspaces\/[^]*repo\.hop\/integration\//)
    t.same([repo.read('b'), repo.git('status', '--porcelain')], ['work\n', ''])
  },
)

t.test('a sandbox that mounts both folders is no container', { skip: noMounts }, async (t) => {
  const { repo } = setUp(t)
  const script = `mkdir ../repo.hop; for each in "$PWD" "$PWD.hop"; do mount --bind "$each" "$each"; done
    cd "$PWD"; git hop begin work`
  t.match(repo.ok('unshare', ['-m', 'sh', '-ec', script]), `${repo.root}.hop/workspaces/`)
})

t.test("a copy of a clone leaves the original's worktrees and trash alone", async (t) => {
  const { repo } = setUp(t, { b: 'b\n', '.gitignore': 'out\n' })
  const parked = begin(repo)
  parked.ws.write({ out: 'built\n' })
  repo.hop('gc', '--all')
  const [open, unlinked, freed] = [begin(repo), begin(repo), begin(repo)]
  open.ws.write({ b: 'work\n' })
  freed.ws.hop('cancel')
  repo.sh(`rm ${unlinked.workspace}/.git; cp -a . ../copy`)
  const [copy, home] = [repo.cd('../copy'), repo.cd('../repo.hop')]
  const before = home.picture()

  copy.json('hop', 'doctor', '--repair')
  t.equal(
    copy.cd(copy.hop('prompt', '--from', parked.attempt.id, 'on').workspace).read('out'),
    'built\n',
  )
  copy.hop('restore', unlinked.prompt.id)
  copy.hop('cancel', open.attempt.id)
  t.ok(begin(copy).workspace.startsWith(`${copy.root}.hop/`))
  copy.hop('gc', '--all')
  t.same(home.picture(), before)
  t.equal(open.ws.hop('env').HOP_ROOT, repo.root)
})

t.test("a new clone at the same path leaves the old one's work alone", async (t) => {
  const { repo } = setUp(t, { b: 'b\n', '.gitignore': 'out\n' })
  begin(repo).ws.write({ out: 'built\n' })
  repo.hop('gc', '--all')
  const { ws } = begin(repo)
  ws.write({ b: 'work\n' })
  repo.sh(
    'cd ..; mv repo old; git clone -q old repo; cd repo.hop/trash; for bin in *; do mv $bin 1-${bin#*-}; done',
  )
  begin(repo)
  repo.hop('gc', '--all')
  t.same([ws.read('b'), repo.sh('cat ../repo.hop/trash/*/out')], ['work\n', 'built'])

  const old = repo.cd('../old')
  old.hop('doctor', '--repair')
  ws.hop('land', '--summary', 'Work')
  t.same([old.read('b'), repo.read('b')], ['work\n', 'b\n'], 'the renamed clone takes it back')
})
