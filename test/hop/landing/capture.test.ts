import t from '../../support/tap.js'
import {
  assertRefused,
  assertSettled,
  landBehindLock,
  propose,
  setUp,
} from '../../support/landing.js'
import { until } from '../../support/until.js'

t.test('capture accepts the named edits, or all, as a labelled state', async (t) => {
  const { repo } = setUp(t, { 'd/a': 'a', b: 'b', gone: 'g', '.gitignore': 'ignored\n' })
  repo.hop('init')
  assertRefused(t, repo.json('hop', 'capture'), 'nothing_to_capture', 1)
  repo.sh('echo 1 | tee d/a d/new b ignored; rm gone')
  assertRefused(t, repo.json('hop', 'capture', '--', '../x'), 'outside_tree', 2)
  const { state, paths } = repo.cd('d').hop('capture', '--summary', 'Mine', '--', '.')
  t.same(paths, ['d/a', 'd/new'])
  t.match(state, { origin: 'capture', summary: 'Mine' })
  assertSettled(t, repo, ' M b\n D gone')
  repo.git('add', '-A')
  t.same(repo.hop('capture').paths, ['b', 'gone'])
  t.equal(repo.git('ls-files'), '.gitignore\nb\nd/a\nd/new')
  assertSettled(t, repo)
})

t.test('capture refuses a new credential', async (t) => {
  const token = (letter) => `ghp_${`${letter}8Zk3Qw9Xr2T`.repeat(3)}`
  const { repo } = setUp(t, { known: `${token('a')}\n` })
  repo.hop('init')
  repo.write({ known: `${token('a')}\nmore\n`, leak: `token = ${token('b')}\n` })
  const refused = repo.json('hop', 'capture')
  assertRefused(t, refused, 'secret_detected')
  t.same(refused.data.paths, ['leak'])
  repo.hop('capture', '--', 'known')
  assertSettled(t, repo, '?? leak')
})

t.test('capture merges with accepted work that the root has yet to get', async (t) => {
  const { repo } = setUp(t)
  repo.hop('accept', propose(repo, "sed -i '1s/$/ agent/' a; echo agent > b").id)
  repo.sh('echo mine >> a; echo mine > b')
  assertRefused(t, repo.json('hop', 'capture'), 'conflict', 20)
  repo.git('checkout', 'b')
  repo.hop('capture')
  t.match(repo.read('a'), /^line 1 agent\n[^]*mine\n$/)
  assertSettled(t, repo)
})

t.test('with hop.rootEdits=capture, land captures first', async (t) => {
  const { repo } = setUp(t)
  const { id } = propose(repo, "sed -i '1s/$/ agent/' a", 'Agent')
  repo.sh('echo mine >> a; git config hop.rootEdits sometimes')
  assertRefused(t, repo.json('hop', 'land', id), 'bad_setting', 2)
  repo.git('config', 'hop.rootEdits', 'capture')
  t.match(repo.hop('land', id).captured, { paths: ['a'], state: { origin: 'capture' } })
  t.match(repo.git('log', '--format=%s'), /^Agent\nCapture .*\nfirst$/)
  assertSettled(t, repo)
})

t.test('a landed file that is ignored, and not in the index yet, is no deletion', async (t) => {
  const { repo } = setUp(t, { a: 'a', '.gitignore': 'built\n' })
  landBehindLock(repo, propose(repo, 'echo 1 > built; git add -f built').id)
  t.same(repo.write({ a: 'mine' }).hop('status').edits, ['a'])
  t.same(repo.hop('capture').paths, ['a'])
  t.equal(repo.git('show', 'HEAD:built'), '1')
  assertSettled(t, repo)
})

t.test('nor is one that is outside the sparse checkout', async (t) => {
  const { repo } = setUp(t, { 'in/a': 'a', 'out/b': 'b' })
  const { id } = propose(repo, 'echo 1 > out/new')
  repo.git('sparse-checkout', 'set', 'in')
  landBehindLock(repo, id)
  t.same(repo.write({ 'in/a': 'mine' }).hop('capture').paths, ['in/a'])
  t.equal(repo.git('show', 'HEAD:out/new'), '1')
  assertSettled(t, repo)
})

/** Starts `git switch side`, which has written a and then waits at b. `finish` lets it end. */
async function halfSwitched(t) {
  const attributes = 'a filter=read\nb filter=pause\n'
  const { repo } = setUp(t, { a: 'main\n', b: 'main\n', '.gitattributes': attributes })
  repo.sh('git switch -qc side; echo side | tee a b; git commit -qam Side; git switch -q -')
  const { id } = propose(repo, 'echo new > c')
  const pause = 'touch ../paused; until [ -e ../go ]; do sleep .02; done; cat'
  const script = `git -c filter.pause.smudge='${pause}' switch -q side; git switch -q -; touch ../back`
  repo.start('sh', ['-c', script])
  await until(() => repo.exists('../paused'))
  return { repo, id, finish: 'touch ../go; until [ -e ../back ]; do sleep .02; done' }
}

t.test('capture takes no file that a running git switch has written', async (t) => {
  const { repo, finish } = await halfSwitched(t)
  const refused = repo.json('hop', 'capture')
  assertRefused(t, refused, 'git_locked')
  t.match(refused.error.next, /run the command again$/)
  repo.sh(finish)
  assertSettled(t, repo)
})

t.test('nor does a landing with hop.rootEdits=capture', async (t) => {
  const { repo, id, finish } = await halfSwitched(t)
  repo.git('config', 'hop.rootEdits', 'capture')
  t.equal(repo.hop('land', id).captured, undefined)
  repo.sh(`${finish}; git hop sync`)
  t.same([repo.git('show', 'main:a'), repo.read('c')], ['main', 'new\n'])
})

t.test('nor when Git has switched there and back by the time the file is read', async (t) => {
  const { repo, finish } = await halfSwitched(t)
  const filter = `filter.read.clean=cat; ${finish}`
  const { stdout } = repo.run('git', ['-c', filter, 'hop', '--json', 'capture'])
  t.equal(JSON.parse(stdout).error?.code, 'nothing_to_capture')
  assertSettled(t, repo)
})
