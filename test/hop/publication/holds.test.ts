import t from '../../support/tap.js'
import { hopAt } from '../../support/hop-sdk.js'
import { assertRefused, follow, propose } from '../../support/landing.js'
import { hook, pushByHand, subjects, TOKEN, withRemote } from '../../support/remotes.js'
import { landTask } from '../../support/tasks.js'

const HOLDS = {
  own_commits: (repo) => repo.write({ mine: '' }).commit('Mine'),
  captured_edits: (repo) => repo.sh('echo mine > mine; git config hop.rootEdits capture'),
  other_name: (repo) => repo.git('switch', '-qc', 'feature', '--track', 'origin/main'),
  other_remote: (repo) => repo.git('config', 'remote.pushDefault', 'fork'),
  auto_push_off: (repo) => repo.git('config', 'hop.autoPush', 'false'),
}

for (const [reason, arrange] of Object.entries(HOLDS)) {
  t.test(`${reason} holds every automatic push, until the user's own`, async (t) => {
    const { repo, remote } = withRemote(t)
    arrange(repo)
    t.match((await landTask(repo, 'echo > one')).publication, { status: 'held', reason })
    const hop = hopAt(repo)
    t.match((await hop.undo()).publication, { status: 'held', reason })
    t.match((await hop.sync()).publication, { status: 'held', reason })
    t.same(subjects(remote), ['first'])
    follow(repo, (await hop.status()).publication.next, 0)
    t.equal(remote.git('rev-parse', 'main'), repo.git('rev-parse', 'HEAD'))
    t.equal((await hop.status()).publication.status, 'current')
  })
}

t.test(
  "a landing that changes nothing does not pass the user's commit off as its own",
  async (t) => {
    const { repo, remote } = withRemote(t)
    const { id } = propose(repo, 'echo same > b')
    repo.write({ b: 'same\n' }).commit('Mine')
    t.equal(repo.hop('land', id).publication.reason, 'own_commits')
    t.same(subjects(remote), ['first'])
  },
)

t.test('capture says that it is held, and a replayed landing is still pushed', async (t) => {
  const { repo, remote } = withRemote(t)
  repo.hop('accept', propose(repo, 'echo > one').id)
  repo.sh('echo > mine; git add mine; git commit -qm Mine; git push -q')
  t.equal(repo.hop('sync').publication.status, 'current')
  t.equal(repo.write({ b: 'edit' }).hop('capture').publication.reason, 'captured_edits')
  t.same(subjects(remote), ['Change', 'Mine', 'first'])
})

t.test('commits that the remote has dropped are not pushed back unasked', async (t) => {
  const { repo, remote, clone } = withRemote(t)
  repo.hop('init')
  pushByHand(clone('other'), 'echo > regret')
  repo.hop('pull')
  remote.git('update-ref', 'refs/heads/main', 'main~')
  t.equal((await landTask(repo, 'echo > one')).publication.reason, 'own_commits')
  t.same(subjects(remote), ['first'])
  remote.git('update-ref', '-d', 'refs/heads/main')
  repo.git('fetch', '-q', '--prune')
  t.equal((await landTask(repo, 'echo > two')).publication.status, 'held')
  t.equal(remote.git('for-each-ref'), '')
})

t.test('a secret holds the push, also after a later landing removes it', async (t) => {
  const { repo, remote } = withRemote(t)
  const { state, publication } = await landTask(repo, `echo key=${TOKEN} > config`)
  t.match(publication, { status: 'held', reason: 'secret_detected' })
  t.match(publication.message, `'${state.commit.slice(0, 12)}:config'`)
  t.equal(repo.hop('undo').publication.reason, 'secret_detected')
  t.same(subjects(remote), ['first'])
  t.equal(repo.run('sh', ['-c', `cat .git/hop/hop.db* | grep -c ${TOKEN}`]).stdout, '0\n')
  repo.git('reset', '-q', '--hard', 'origin/main')
  t.equal((await landTask(repo, 'echo > clean')).publication.status, 'current')
})

t.test(
  'a secret that is public already holds nothing when its file changes or moves',
  async (t) => {
    const { repo } = withRemote(t, { fixture: `${TOKEN}\n` })
    t.equal((await landTask(repo, 'echo more >> fixture')).publication.status, 'current')
    t.equal((await landTask(repo, 'mv fixture moved')).publication.status, 'current')
  },
)

t.test('a secret inside an LFS file holds the push', async (t) => {
  const { repo } = withRemote(t, { '.gitattributes': '*.bin filter=lfs -text\n' })
  repo.git('lfs', 'install')
  t.equal((await landTask(repo, `echo ${TOKEN} > dump.bin`)).publication.reason, 'secret_detected')
})

t.test('push stops once at a secret that the user has not been told of', async (t) => {
  const { repo, remote } = withRemote(t)
  repo.hop('accept', propose(repo, `echo ${TOKEN} > config`).id)
  assertRefused(t, repo.json('hop', 'push'), 'secret_detected')
  t.same(subjects(remote), ['first'])
  t.equal(repo.hop('push').publication.status, 'current')
})

t.test('the push that releases a hold runs post-commit, once', async (t) => {
  const { repo } = withRemote(t)
  repo.git('config', 'hop.autoPush', 'false')
  hook(repo, '.git/hooks/post-commit', 'git rev-parse HEAD >> ~/ran; echo said; exit 1')
  const { state } = await landTask(repo, 'echo > one')
  t.notOk(repo.exists('../home/ran'))
  t.same((await hopAt(repo).push()).notes, ["the 'post-commit' hook failed\nsaid"])
  await hopAt(repo).push()
  const captured = await hopAt(repo.write({ b: 'mine' })).capture()
  await hopAt(repo).push()
  repo.git('-c', 'core.hooksPath=/dev/null', 'commit', '--allow-empty', '-qm', 'Mine')
  await hopAt(repo).push()
  t.equal(repo.read('../home/ran'), `${state.commit}\n${captured.state.commit}\n`)
})

t.test('a mirror push carries no prompt, answer or check output', async (t) => {
  const { repo, remote } = withRemote(t)
  const phrase = 'the heron wears a mauve waistcoat'
  repo.sh(`echo '${phrase} ${TOKEN}' > ~/output`)
  const workspace = repo.cd(repo.hop('begin', `${phrase}, with ${TOKEN}`).workspace)
  workspace.write({ new: 'new\n' }).hop('check', '--', 'sh', '-c', 'cat ~/output')
  workspace.hop('land', '--summary', `Use ${TOKEN}`, '--', 'sh', '-c', 'cat ~/output >&2')
  workspace.ok('git', ['hop', 'complete', '--summary', 'Done', '--stdin'], `${phrase} ${TOKEN}`)
  repo.git('push', '-q', '--mirror')
  t.match(remote.git('for-each-ref'), 'refs/hop/states/P_')
  const pushed = remote.git('cat-file', '--batch-all-objects', '--batch')
  t.same([pushed.includes(phrase), pushed.includes(TOKEN)], [false, false])
  const stored = repo.sh('cat .git/hop/hop.db*')
  t.same([stored.includes(phrase), stored.includes(TOKEN)], [true, false])
})

t.test('a bad setting fails the push, and not the landing', async (t) => {
  const { repo, remote } = withRemote(t)
  repo.git('config', 'hop.autoPush', 'perhaps')
  t.match((await landTask(repo, 'echo > one')).publication, {
    status: 'failed',
    reason: 'bad_setting',
  })
  t.same(subjects(remote), ['first'])
})

t.test('a checked landing that was replayed on new commits waits for a check', async (t) => {
  const { repo, remote, clone } = withRemote(t)
  repo.hop('accept', propose(repo, 'echo > one').id, '--', 'test', '-e', 'b')
  pushByHand(clone('other'), 'rm b')
  repo.git('pull', '-q')
  t.match(repo.hop('sync').publication, { status: 'held', reason: 'unchecked_replay' })
  t.same(subjects(remote), ['Theirs', 'first'])
  const { publication } = repo.hop('land', propose(repo, 'echo > b').id, '--', 'test', '-e', 'b')
  t.equal(publication.status, 'current')
})
