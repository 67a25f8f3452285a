import t from '../../support/tap.js'
import {
  assertRefused,
  assertSettled,
  landBehindLock,
  propose,
  setUp,
} from '../../support/landing.js'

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
