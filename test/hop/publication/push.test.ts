import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import t from '../../support/tap.js'
import { hopAt } from '../../support/hop-sdk.js'
import {
  assertRefused,
  assertSettled,
  follow,
  landBehindLock,
  propose,
  setUp,
} from '../../support/landing.js'
import { hook, landing, pushByHand, subjects, withRemote } from '../../support/remotes.js'
import { landTask } from '../../support/tasks.js'

const shown = async (repo) => (await hopAt(repo).status()).publication

t.test('a landing and its undo are pushed, and nothing else is', async (t) => {
  const { repo, remote } = withRemote(t)
  repo.sh('git tag -am private v0; git config push.followTags true')
  const { state, publication } = landing(repo, 'echo new > new')
  t.same(publication, { status: 'current', upstream: 'origin/main', commit: state.commit })
  t.match(repo.hop('status'), { publication, upstream: { ahead: 0, behind: 0 } })
  t.equal(repo.hop('undo').publication.status, 'current')
  t.same(subjects(remote), ['Revert "Change"', 'Change', 'first'])
  t.equal(remote.git('for-each-ref', '--format=%(refname)'), 'refs/heads/main')
  t.match(repo.git('hop', 'status'), /^publication +current$/m)
  assertSettled(t, repo)
})

t.test('with no upstream, or a local one, it is not configured', async (t) => {
  const { repo } = setUp(t)
  t.equal((await landTask(repo, 'echo 1 > new')).publication.status, 'not_configured')
  repo.git('switch', '-qc', 'side', '--track', 'main')
  t.equal((await landTask(repo, 'echo 2 > new')).publication.status, 'not_configured')
  t.same(subjects(repo), ['Change', 'first'])
  for (const command of ['push', 'pull'])
    assertRefused(t, repo.json('hop', command), 'no_upstream', 1)
})

t.test('it is pending until the projection, and the sync that projects pushes', async (t) => {
  const { repo, remote } = withRemote(t)
  const pending = { status: 'pending', reason: 'not_projected' }
  t.match(repo.hop('accept', propose(repo, 'echo 1 > one', 'One').id).publication, pending)
  repo.sh('echo mine > b; git add b')
  assertRefused(t, repo.json('hop', 'push'), 'staged_changes')
  t.same(subjects(remote), ['first'])
  repo.git('reset', '-q')
  t.equal(repo.hop('sync').publication.status, 'current')
  t.match(landBehindLock(repo, propose(repo, 'echo 2 > two', 'Two').id).publication, pending)
  t.equal(repo.hop('sync-git').publication.status, 'current')
  t.same(subjects(remote), ['Two', 'One', 'first'])
  t.equal(remote.git('show', 'main:b'), 'b', 'an uncommitted edit stays here')
})

t.test('begin projects, and leaves the network alone', async (t) => {
  const { repo, remote } = withRemote(t)
  repo.hop('accept', propose(repo, 'echo 1 > one').id)
  t.equal(repo.hop('begin', 'more').sync.status, 'synced')
  t.match(await shown(repo), { status: 'pending', reason: 'not_pushed' })
  follow(repo, (await shown(repo)).next, 0)
  t.same(subjects(remote), ['Change', 'first'])
})

t.test('a failed push leaves the landing whole, is remembered, and is retried', async (t) => {
  const { repo, remote } = withRemote(t)
  const failures = {
    remote_unreachable: [`mv ${remote.root} ../away`, `mv ../away ${remote.root}`],
    push_failed: ['ln -s /bin/false .git/hooks/pre-push', 'rm .git/hooks/pre-push'],
    remote_refused: [
      `ln -s /bin/false ${remote.root}/hooks/update`,
      `rm ${remote.root}/hooks/update`,
    ],
  }
  for (const [reason, [breakIt, mendIt]] of Object.entries(failures)) {
    repo.sh(breakIt)
    const { state, publication } = await landTask(repo, `echo > ${reason}`)
    t.match(publication, { status: 'failed', reason })
    t.same(await shown(repo), publication)
    assertSettled(t, repo)
    assertRefused(t, repo.json('hop', 'push'), reason, 1)
    repo.sh(mendIt)
    follow(repo, publication.next, 0)
    t.equal(remote.git('rev-parse', 'main'), state.commit)
    t.equal((await shown(repo)).status, 'current')
  }
})

t.test('a remote that moves during the push is diverged, and is not forced', async (t) => {
  const { repo, remote, clone } = withRemote(t)
  const other = clone('other')
  other.write({ theirs: '' }).commit('Theirs')
  repo.git('config', 'remote.origin.push', '+refs/heads/*:refs/heads/*')
  hook(repo, '.git/hooks/pre-push', `git -C ${other.root} push -q`)
  t.equal((await landTask(repo, 'echo > ours')).publication.status, 'diverged')
  assertRefused(t, repo.json('hop', 'push'), 'diverged')
  t.same(subjects(remote), ['Theirs', 'first'])
  follow(repo, (await shown(repo)).next, 0, 1)
  t.equal(remote.git('rev-parse', 'main'), repo.git('rev-parse', 'HEAD'))
})

t.test('a push by hand, or a newer upstream, counts as current', async (t) => {
  const { repo, clone } = withRemote(t)
  repo.git('config', 'hop.autoPush', 'false')
  await landTask(repo, 'echo > ours')
  repo.git('push', '-q')
  t.equal((await shown(repo)).status, 'current')
  pushByHand(clone('other'), 'echo > theirs')
  repo.git('fetch', '-q')
  t.match(repo.hop('status'), { publication: { status: 'current' }, upstream: { behind: 1 } })
})

t.test('pre-push runs from any core.hooksPath, and no config or hook changes', async (t) => {
  const { repo, remote, sandbox } = withRemote(t)
  const home = sandbox.at(sandbox.env.HOME)
  // Like a test suite, it makes a repository of its own.
  const script = (name) =>
    `echo ${name} $1 $(cut -d' ' -f3) >> ~/ran; cd $(mktemp -d ~/own.XXX) && git init -q && git config hop.leak yes`
  hook(home, 'hooks/pre-push', script('global'))
  hook(repo, 'githooks/pre-push', script('relative'))
  repo.sh('git config --global core.hooksPath "~/hooks"')
  const settings = () => repo.git('config', '--list') + repo.sh('ls .git/hooks ~/hooks githooks')
  await landTask(repo, 'echo > one')
  repo.git('config', 'core.hooksPath', 'githooks')
  const before = settings()
  await landTask(repo, 'echo > two')
  t.equal(home.read('ran'), 'global origin refs/heads/main\nrelative origin refs/heads/main\n')
  t.equal(settings(), before)
  t.notMatch(before, 'hop.leak')
  t.equal(subjects(remote).length, 3)
})

t.test('a worktree of a bare clone, which tracks no remote branch, publishes', async (t) => {
  const { remote, clone } = withRemote(t)
  const bare = clone('bare.git', '--bare')
  bare.sh('git worktree add -q ../work main')
  bare.sh('git config branch.main.remote origin; git config branch.main.merge refs/heads/main')
  hook(bare, 'hooks/pre-push', 'echo ran >> ~/ran')
  const work = bare.cd('../work')
  t.equal((await landTask(work, 'echo > one')).publication.status, 'current')
  t.equal((await shown(work)).status, 'current')
  t.equal(work.sh('cat ~/ran'), 'ran')
  work.write({ mine: '' }).commit('Mine')
  t.equal((await landTask(work, 'echo > two')).publication.reason, 'own_commits')
  t.same(subjects(remote), ['Change', 'first'])
})

t.test('no command waits for a push, and one that is killed is finished by sync', async (t) => {
  const { repo, remote } = withRemote(t)
  const { id } = propose(repo, 'echo > one')
  hook(
    repo,
    '.git/hooks/pre-push',
    'touch ~/pushing; while [ -e ~/pushing ]; do sleep 0.05; done; exit 1',
  )
  const { child, done } = repo.start('git-hop', ['land', id])
  while (!fs.existsSync(`${repo.env.HOME}/pushing`)) await sleep(20)
  repo.hop('accept', propose(repo, 'echo > two').id)
  repo.hop('begin', 'more')
  t.equal((await shown(repo)).status, 'pending')
  child.kill('SIGKILL')
  repo.sh('rm ~/pushing .git/hooks/pre-push')
  await done
  t.equal(repo.hop('sync').publication.status, 'current')
  t.equal(subjects(remote).length, 3)
})

t.test('LFS files are uploaded with the push, and come down with a pull', async (t) => {
  const { repo, remote, clone } = withRemote(t, {
    '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n',
  })
  repo.git('lfs', 'install')
  const other = clone('other')
  other.hop('init')
  t.equal((await landTask(repo, 'seq 50000 > data.bin')).publication.status, 'current')
  t.match(remote.git('show', 'main:data.bin'), /^version https:\/\/git-lfs/)
  t.equal(remote.sh('cat lfs/objects/*/*/* | wc -l'), '50000')
  other.hop('pull')
  t.equal(other.read('data.bin'), repo.read('data.bin'))
  assertSettled(t, other)
})

t.test('a pre-push hook may call Hop', async (t) => {
  const { repo } = withRemote(t)
  hook(repo, '.git/hooks/pre-push', 'git hop sync && git hop doctor')
  t.equal(landing(repo, 'echo > one').publication.status, 'current')
})

t.test('status counts commits that Hop has yet to adopt', async (t) => {
  const { repo } = withRemote(t)
  repo.hop('init')
  repo.commit('Mine')
  t.match(await shown(repo), { status: 'held', reason: 'own_commits' })
})
