import fs from 'node:fs'
import t from '../support/tap.js'
import { assertUndone, setUp, stateOf, UNCHANGED } from '../support/hyperion.js'
import { Sandbox } from '../support/sandbox.js'

const SCRIPTS: Record<string, [before: string, attempt: string]> = {
  'edits in place, redirects, a renamed directory and deletions': [
    'echo wip >> b; echo note > note',
    'sed -i s/a/z/ a; echo x > note; mv src lib; rm b; git add -A',
  ],
  'absence: a deleted tracked file, and new directories': [
    'rm a',
    'echo back > a; mkdir -p x/y; echo n > x/y/new',
  ],
  'empty directories and the modes of directories': [
    'mkdir -p e/f; chmod 750 src',
    'rm -r e; mkdir g; chmod 700 src',
  ],
  'the modes of deleted files': ['chmod 600 a; chmod 755 b; chmod 444 src/c', 'rm -f a b src/c'],
  'link targets and types': [
    'ln -s a link; ln -s nowhere broken',
    'ln -sfn b link; rm broken a; mkdir a; touch a/x broken; rm -r src; touch src',
  ],
  'an edit of the same size with its mtime put back': [
    'git update-index --assume-unchanged b',
    'for f in a b; do cp -p $f ../time; echo z > $f; touch -r ../time $f; done',
  ],
  'line endings under autocrlf and text=auto': [
    `git config core.autocrlf true; echo '* text=auto' > .gitattributes
     printf '1\\n2\\n' > lf; printf '1\\r\\n2\\r\\n' > crlf; printf '1\\r\\n2\\n' > mixed
     git add -A; git commit -qm endings`,
    `printf '1\\r\\n2\\r\\n' > lf; printf '1\\n2\\n' | tee crlf > mixed`,
  ],
  'a file above the size that is stored inline': [
    'head -c 1500000 /dev/urandom > big',
    'echo more >> big',
  ],
}
for (const [name, [before, attempt]] of Object.entries(SCRIPTS)) {
  t.test(`rollback and redo are exact for ${name}`, async (t) => {
    const { repo, workspace } = setUp(t)
    repo.sh(before)
    await assertUndone(t, repo, workspace, attempt)
  })
}

t.test('symlinks that replaced a file and a directory are not written through', async (t) => {
  const { sandbox, repo, workspace } = setUp(t)
  const outside = sandbox.at(`${sandbox.dir}/outside`).write({ a: 'theirs', c: 'theirs' })
  const before = outside.picture()
  await assertUndone(t, repo, workspace, 'rm -r a src; ln -s ../outside/a a; ln -s ../outside src')
  t.strictSame(outside.picture(), before)
})

t.test('unchanged files are not touched, and restored ones get a new mtime', async (t) => {
  const { repo, workspace } = setUp(t)
  repo.sh('touch -t 200101010000 a b')
  await workspace.snapshot()
  const stamp = () => ['ino', 'mtimeMs', 'ctimeMs'].map((key) => fs.statSync(repo.path('b'))[key])
  const before = stamp()
  repo.write({ a: 'edited' })
  const edited = fs.statSync(repo.path('a')).mtimeMs
  t.match(await workspace.rollback(), { ...UNCHANGED, modified: ['a'] })
  t.strictSame(stamp(), before)
  t.ok(fs.statSync(repo.path('a')).mtimeMs >= edited)
})

t.test('a repository with no commit', async (t) => {
  const { repo, workspace } = setUp(t, null)
  await assertUndone(t, repo, workspace, 'echo new > new; git add new')
  t.strictSame(repo.picture(), {})
})

t.test('a rollback after commits is refused, and both ways forward work', async (t) => {
  const { repo, workspace } = setUp(t)
  const before = stateOf(repo)
  const id = await workspace.snapshot()
  repo.write({ a: '1' }).commit()
  const head = repo.write({ a: '2', new: '' }).commit()
  const after = stateOf(repo)
  const { status, error } = repo.json('hyperion', 'rollback')
  t.same([status, error.code], [23, 'head_moved'])
  t.strictSame(stateOf(repo), after)

  const [filesOnly, reset] = [...error.next.matchAll(/'(git [^']+)'/g)].map((match) => match[1])
  repo.sh(filesOnly)
  t.strictSame(repo.picture(), before.files)
  t.same([repo.git('rev-parse', 'main'), stateOf(repo).index], [head, after.index])
  repo.sh(reset)
  await workspace.rollback(id)
  t.strictSame(stateOf(repo), before)
})

t.test('another branch at the same commit is not a moved HEAD', async (t) => {
  const { repo, workspace } = setUp(t)
  await assertUndone(t, repo, workspace, 'git checkout -qb topic; echo z > a')
  t.equal(repo.git('branch', '--show-current'), 'topic')
})

t.test('named paths need no flag when the new commits left them alone', async (t) => {
  const { repo, workspace } = setUp(t)
  const id = await workspace.snapshot()
  repo.write({ b: 'committed' }).commit()
  repo.write({ a: 'edited' })
  const end = await workspace.snapshot()
  await t.rejects(workspace.rollback(id, { paths: ['b'] }), { code: 'head_moved' })
  await t.rejects(workspace.rollback(id, { until: end }), { code: 'head_moved' })
  await workspace.rollback(id, { paths: ['a'] })
  t.same([repo.read('a'), repo.read('b'), stateOf(repo).status], ['a\n', 'committed', ''])
})

t.test('--until undoes one turn, and keeps later edits and commits', async (t) => {
  const { repo, workspace } = setUp(t)
  const start = await workspace.snapshot()
  repo.sh('echo turn > a; mkdir d; touch d/turn')
  const end = await workspace.snapshot()
  repo.sh('echo person > b; git commit -qm mine b; touch d/person; echo again >> a')
  const before = stateOf(repo)
  const refused = repo.json('hyperion', 'rollback', start, '--until', end)
  t.same([refused.status, refused.data.paths], [20, ['a']])
  t.strictSame(stateOf(repo), before)

  repo.sh('echo turn > a')
  await workspace.rollback(start, { until: end })
  t.same([repo.read('a'), repo.read('b')], ['a\n', 'person\n'])
  t.same(fs.readdirSync(repo.path('d')), ['person'])
})

t.test('the whole tree is restored from any directory, and paths start at that one', async (t) => {
  const repo = new Sandbox(t).repo({ 'api/x': 'api', 'web/x': 'web', x: 'top' })
  const before = repo.picture()
  repo.cd('api').hyperion('checkpoint')
  repo.write({ 'api/x': '1', 'web/x': '2', x: '3' })
  const web = repo.cd('web')
  t.same(web.hyperion('rollback', '--', 'x').modified, ['web/x'])
  t.equal(web.json('hyperion', 'rollback', '--', '../../x').error.code, 'outside_tree')
  t.equal(web.json('hyperion', 'rollback', '--', 'typo').error.code, 'unknown_path')
  web.hyperion('rollback')
  t.strictSame(repo.picture(), before)
})

t.test('a named path may reach the worktree through a symlink', async (t) => {
  const { repo, workspace } = setUp(t)
  const id = await workspace.snapshot()
  repo.sh('ln -s "$PWD" ../link; rm a b')
  t.same((await workspace.rollback(id, { paths: [repo.path('../link/a')] })).deleted, ['a'])
})

t.test('each odd name can be rolled back alone', async (t) => {
  const names = ['日本語', 'it\'s "q"', 'new\nline', '-rf', '[id].ts', 'i.ts', '*']
  const filled = (text: string) => Object.fromEntries(names.map((name) => [name, text]))
  const { repo, workspace } = setUp(t, filled('old'))
  const notUtf8 = Buffer.concat([Buffer.from(repo.path('caf')), Buffer.of(0xe9)])
  fs.writeFileSync(notUtf8, 'old')
  const before = repo.picture()
  await workspace.snapshot()
  repo.write(filled('new'))
  fs.writeFileSync(notUtf8, 'new')
  t.same(repo.hyperion('rollback', '--', '-rf').modified, ['-rf'])
  for (const name of [...names.filter((each) => each !== '-rf').reverse(), 'caf\udce9'])
    t.same((await workspace.rollback(undefined, { paths: [name] })).modified, [name])
  t.strictSame(repo.picture(), before)
})

t.test('a dry run lists what a rollback then does, and changes nothing', async (t) => {
  const { repo, workspace } = setUp(t)
  await workspace.snapshot()
  repo.sh('echo z > a; rm b; touch new; mkdir empty; git add new')
  const before = stateOf(repo)
  const preview = repo.hyperion('rollback', '--dry-run')
  t.hasStrict(preview, { created: ['empty/', 'new'], modified: ['a'], deleted: ['b'] })
  t.strictSame(stateOf(repo), before)
  t.equal((await workspace.list()).length, 1)
  t.strictSame({ ...(await workspace.rollback()), savedAs: null }, preview)
})

t.test('redo saves what it replaces, leaves other paths, and goes back in turn', async (t) => {
  const { repo, workspace } = setUp(t)
  await t.rejects(workspace.redo(), { code: 'nothing_to_redo' })
  const id = await workspace.snapshot()
  for (const text of ['first', 'second']) {
    repo.write({ a: text })
    t.equal((await workspace.rollback()).checkpointId, id, 'what is saved is never the default')
  }
  repo.write({ a: 'since', b: 'since' })
  const { savedAs } = await workspace.redo()
  t.same([repo.read('a'), repo.read('b')], ['second', 'since'])
  await workspace.redo()
  t.equal(repo.read('a'), 'first')
  await t.rejects(workspace.redo(), { code: 'nothing_to_redo' })
  await workspace.rollback(savedAs!)
  t.equal(repo.read('a'), 'since')
})

t.test('more paths than fit on a command line', async (t) => {
  const { repo, workspace } = setUp(t)
  const deep = `${'d'.repeat(250)}/`.repeat(3)
  const names = Array.from({ length: 2200 }, (_, n) => deep + `${n}`.padStart(240, 'f'))
  await workspace.snapshot()
  const before = stateOf(repo)
  repo.write(Object.fromEntries(names.map((name) => [name, 'x\n']))).git('add', '-A')
  t.equal((await workspace.exportPatch()).match(/^diff --git/gm)!.length, names.length)
  t.equal((await workspace.rollback()).created.length, names.length)
  t.strictSame(stateOf(repo), before)
})
