import { setTimeout as sleep } from 'node:timers/promises'
import t from '../../support/tap.js'
import { assertRefused, assertSettled, propose, setUp } from '../../support/landing.js'

t.test('landings at once wait their turn, and all land', async (t) => {
  const { repo } = setUp(t)
  const ids = [1, 2, 3, 4].map((n) => propose(repo, `echo ${n} > new${n}`).id)
  const alone = ['--', 'sh', '-c', 'mkdir $HOME/turn && sleep 0.1 && rmdir $HOME/turn']
  const runs = [...ids, ids[0]].map((id) => repo.start('git', ['hop', 'land', id, ...alone]).done)
  for (const { status, stderr } of await Promise.all(runs)) t.equal(status, 0, stderr)
  t.equal(repo.git('ls-files', 'new*'), 'new1\nnew2\nnew3\nnew4')
  t.equal(repo.git('rev-list', '--count', 'HEAD'), '5')
  assertSettled(t, repo)
})

t.test('a commit between merge and swap costs a round, and nothing is lost', async (t) => {
  const { repo } = setUp(t)
  const ids = [1, 2].map((n) => propose(repo, `echo ${n} > new${n}`).id)
  const commitOnce = `cd $HOP_ROOT; test -e mine || { echo m > mine; git add mine; git commit -qm mine; }`
  const runs = ids.map(
    (id) => repo.start('git', ['hop', 'land', id, '--', 'sh', '-c', commitOnce]).done,
  )
  for (const { status, stderr } of await Promise.all(runs)) t.equal(status, 0, stderr)
  t.equal(repo.git('ls-files', 'new*', 'mine'), 'mine\nnew1\nnew2')
  assertSettled(t, repo)
})

t.test('a head that moves in each of three rounds is exit 21', async (t) => {
  const { repo } = setUp(t)
  const { id } = propose(repo, 'echo x > b')
  const commit = 'cd $HOP_ROOT; echo more >> c; git commit -qam mine'
  assertRefused(t, repo.json('hop', 'land', id, '--', 'sh', '-c', commit), 'lost_race', 21)
  t.equal(repo.git('log', '--format=%s'), 'mine\nmine\nmine\nfirst')
  repo.hop('land', id)
  assertSettled(t, repo)
})

t.test('no other command waits for a check', async (t) => {
  const { repo } = setUp(t)
  const { id } = propose(repo, 'echo x > b')
  const wait = 'touch $HOME/started; until test -e $HOME/go; do sleep 0.05; done'
  const landing = repo.start('git', ['hop', 'land', id, '--', 'sh', '-c', wait])
  while (!repo.exists('../home/started') && landing.child.exitCode === null) await sleep(20)
  propose(repo, 'echo y > a')
  repo.write({ c: 'mine' })
  for (const command of ['status', 'sync', 'capture']) repo.hop(command)
  repo.write({ '../home/go': '' })
  t.equal((await landing.done).status, 0)
  t.same([repo.read('b'), repo.read('c')], ['x\n', 'mine'])
  assertSettled(t, repo)
})

t.test('no command waits for a filter that downloads for sync or begin', async (t) => {
  for (const command of [['sync'], ['begin', 'a prompt']]) {
    const { repo } = setUp(t, { '.gitattributes': 'big filter=slow\n' })
    repo.hop('accept', propose(repo, 'echo 1 > big').id)
    const download =
      'if mkdir ~/once; then timeout 15 git-hop init; echo $? > ~/status; fi >&2; cat'
    repo.git(
      'config',
      'filter.slow.smudge',
      `cd '${repo.root}'; unset GIT_DIR GIT_WORK_TREE; ${download}`,
    )
    repo.hop(...command)
    t.same([repo.read('../home/status'), repo.read('big')], ['0\n', '1\n'])
  }
})
