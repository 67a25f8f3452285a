import t from '../../support/tap.js'
import { begin, finishTask, pathsOf } from '../../support/attempts.js'
import { assertSettled, landed, setUp } from '../../support/landing.js'

const FILES = { top: 't\n', 'in/a': 'a\n', 'out/b': 'b\n', 'out/c': 'c\n' }

for (const how of ['in', '--sparse-index in', '--no-cone /top /in/']) {
  t.test(
    `paths outside a sparse checkout (${how}) stay in the commit and off the disk`,
    async (t) => {
      const { repo } = setUp(t, FILES)
      repo.sh(`git switch -qc side; echo side | tee out/b out/new; git rm -q out/c; git add -A
      git commit -qm side; git switch -q main; git sparse-checkout set ${how}`)
      const first = finishTask(
        repo,
        'test ! -e out; echo edited >in/a; git hop check -- test ! -e out',
      )
      t.equal(repo.git('show', '--name-status', '--format='), 'M\tin/a')

      const { ws, prompt } = begin(repo)
      t.equal(ws.root, first.root)
      ws.git('cherry-pick', 'side')
      const { state } = ws.hop('checkpoint')
      t.same(pathsOf(repo, state), ['in/a', 'out/b', 'out/new', 'top'], 'what the agent committed')
      ws.hop('restore', prompt.id)
      t.equal(ws.hop('checkpoint').state.tree, prompt.tree)
      ws.hop('restore', state.id)
      ws.hop('land', '--summary', 'Pick', '--', 'sh', '-c', 'test ! -e out')
      ws.hop('complete', '--summary', 'Done')
      t.equal(repo.git('rev-parse', 'HEAD^{tree}'), state.tree)
      assertSettled(t, repo)

      t.equal(begin(repo).workspace, ws.root)
      t.same(
        [repo.exists('out'), ws.exists('out'), ws.git('status', '--porcelain')],
        [false, false, ''],
      )
      t.equal(ws.hop('checkpoint').state.tree, state.tree)
    },
  )
}

t.test(
  'narrowing a workspace deletes nothing, and does not pass to the next attempt',
  async (t) => {
    const { repo } = setUp(t, FILES)
    finishTask(repo, 'git sparse-checkout set in; echo edited >in/a')
    t.equal(repo.git('show', '--name-status', '--format='), 'M\tin/a')
    t.same(begin(repo).ws.picture(), repo.picture())
  },
)

function withSubmodule(t) {
  const { sandbox, repo } = setUp(t)
  const library = sandbox.repo({ l: '1\n' }, 'library')
  repo.git('submodule', 'add', '-q', library.root, 'lib')
  repo.commit()
  return { repo, library }
}

t.test('a submodule without a checkout stays as it is, or moves as the index says', async (t) => {
  const { repo, library } = withSubmodule(t)
  const first = finishTask(repo, 'echo 1 >a')
  t.equal(repo.git('show', '--name-status', '--format='), 'M\ta')
  const newer = library.commit('newer')
  const { ws } = begin(repo)
  t.same([ws.root, ws.git('status', '--porcelain')], [first.root, ''])
  ws.git('update-index', '--cacheinfo', `160000,${newer},lib`)
  ws.hop('land', '--summary', 'Bump', '--', 'sh', '-c', 'test -d lib && git diff --quiet')
  t.same([repo.git('rev-parse', 'HEAD:lib'), repo.read('lib/l')], [newer, '1\n'])
})

t.test("a submodule's own work keeps its workspace", async (t) => {
  const { repo, library } = withSubmodule(t)
  const { ws } = begin(repo)
  ws.git('submodule', '-q', 'update', '--init')
  ws.git('submodule', 'add', '-q', library.root, 'second')
  const commit = ws.cd('lib').write({ l: '2\n' }).commit()
  ws.hop('land', '--summary', 'Bump and add')
  t.equal(repo.git('rev-parse', 'HEAD:lib'), commit)
  t.match(repo.git('ls-tree', 'HEAD', 'second'), /^160000/)
  t.match(ws.hop('complete', '--summary', 'Done').kept, "the submodule 'lib'")
  t.same(repo.hop('gc', '--all').parked, [])
  ws.cd('lib').git('push', '-q', 'origin', 'HEAD:refs/heads/topic')
  t.equal(ws.hop('complete', '--summary', 'Done').workspace, null)
  t.equal(begin(repo).ws.git('status', '--porcelain'), '')
})

t.test('a shallow clone merges and lands', async (t) => {
  const { sandbox, repo: origin } = setUp(t)
  origin.commit('second')
  origin.git('clone', '-q', '--depth=1', `file://${origin.root}`, '../shallow')
  const repo = sandbox.at(`${sandbox.dir}/shallow`)
  repo.git('config', 'hop.autoPush', 'false')
  const { ws } = begin(repo)
  landed(repo, "sed -i 's/line 20/theirs/' a")
  ws.sh("sed -i 's/line 1$/mine/' a; git commit -qam mine; git hop refresh")
  ws.hop('land', '--summary', 'Mine', '--', 'true')
  t.match(repo.read('a'), /^mine\n.*theirs\n$/s)
  assertSettled(t, repo)
})

t.test('a partial clone fetches the blobs that a workspace needs', async (t) => {
  const { sandbox, repo: origin } = setUp(t)
  origin.sh(`git config uploadpack.allowFilter true; git switch -qc side; echo side >b
    git commit -qam side; git switch -q main; git clone -q --filter=blob:none "file://$PWD" ../partial`)
  const repo = sandbox.at(`${sandbox.dir}/partial`)
  repo.sh('git config hop.autoPush false; git branch -q side origin/side')
  const first = finishTask(repo, 'echo 1 >a')
  t.match(repo.git('rev-list', '--objects', '--missing=print', 'side'), /^\?/m)
  const { ws } = begin(repo, '--onto', 'side')
  t.same([ws.root, ws.read('b'), ws.git('status', '--porcelain')], [first.root, 'side\n', ''])
})
