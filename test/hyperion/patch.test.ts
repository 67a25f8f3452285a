import assert from 'node:assert/strict'
import fs from 'node:fs'
import { dirname } from 'node:path'
import fc from 'fast-check'
import t from '../support/tap.js'
import { blobId } from '../../src/git/repository/object-format.js'
import { FILES, open, setUp, sql, stateOf } from '../support/hyperion.js'
import { anyEdit, applyEdit, runs, withTeardown } from '../support/random-edits.js'
import { packageRoot, type Place } from '../support/sandbox.js'

/** What a patch carries: no directories, and of a mode only the executable bit. */
function filesOf(repo: Place) {
  return Object.entries(repo.picture())
    .filter(([, entry]) => !entry.startsWith('directory'))
    .map(([path, entry]) => [path, entry.replace(/^(file \d)\d\d/, '$1')])
    .sort()
}

async function assertApplies(repo: Place, workspace, options = {}) {
  const wanted = filesOf(repo)
  const patch = await workspace.exportPatch(undefined, options)
  await workspace.rollback()
  // A patch says nothing of directories, and Git will not put a file where empty ones are.
  repo.sh('find . -name ".[gh]*" -prune -o -type d -empty -print0 | xargs -0r rmdir -p || true')
  repo.ok('git', ['apply', '--allow-empty'], patch)
  assert.deepEqual(filesOf(repo), wanted)
}

t.test('git apply turns the checkpoint into the tree, after random edits', async (t) => {
  const edits = fc.array(anyEdit('ignore', 'repository', 'many', 'link', 'mkdir'), {
    minLength: 10,
    maxLength: 20,
  })
  const property = fc.asyncProperty(edits, edits, (before, after) =>
    withTeardown(async (scope) => {
      const { repo, workspace } = setUp(scope, { a: 'one\n', 'b/a': 'two\n' })
      for (const edit of before) applyEdit(repo, edit)
      await workspace.snapshot()
      for (const edit of after) applyEdit(repo, edit)
      await assertApplies(repo, workspace, { binary: true })
    }),
  )
  await t.resolves(fc.assert(property, runs(15)))
})

t.test('git apply gives the exact bytes of random text', async (t) => {
  const piece = fc.constantFrom(
    'a\n',
    'b\n',
    'a\r\n',
    '\n',
    '\r',
    'é',
    '\ufeff',
    '\\ ',
    '-- ',
    '\u2028',
  )
  const text = fc.array(piece, { maxLength: 30, size: 'max' }).map((pieces) => pieces.join(''))
  const pairs = fc.sample(fc.tuple(text, text), runs(200))
  const side = (at: number) => Object.fromEntries(pairs.map((pair, n) => [`file ${n}`, pair[at]]))
  const { repo, workspace } = setUp(t, side(0))
  await workspace.snapshot()
  await t.resolves(assertApplies(repo.write(side(1)), workspace))
})

t.test('a rewrite too large for the shortest edit is still a patch', async (t) => {
  const lines = (word: string) => Array.from({ length: 1100 }, (_, n) => word + n).join('\n')
  const { repo, workspace } = setUp(t, { a: lines('old') })
  await workspace.snapshot()
  await t.resolves(assertApplies(repo.write({ a: lines('new') }), workspace))
})

t.test('a cold export needs no git, heeds no diff setting, and changes nothing', async (t) => {
  const { repo, workspace } = setUp(t, { ...FILES, crlf: '1\r\n2\r\n', gone: '' })
  repo.sh('git config diff.noprefix true; git config color.ui always; git gc -q')
  repo.hyperion('checkpoint')
  repo.write({ crlf: '1\r\n3\r\n', empty: '', a: 'no newline' }).sh('rm gone; chmod +x b')
  const look = () => [
    stateOf(repo),
    repo.sh('find .git -type f ! -path ".git/hyperion/*" | sort | xargs cksum'),
  ]
  const before = look()
  fs.symlinkSync(process.execPath, repo.path('../home/node'))
  const bare = repo.withEnv({ PATH: dirname(repo.path('../home/node')) })
  const { stdout: patch, stderr } = bare.run(`${packageRoot}/bin/git-hyperion`, ['patch'])
  t.equal(stderr, '')
  t.strictSame(look(), before)
  t.equal(patch, await workspace.exportPatch())
  await t.resolves(assertApplies(repo, workspace))
})

t.test('what is not text, or has no backup, makes no patch and no promotion', async (t) => {
  const { repo, workspace } = setUp(t)
  const before = repo.write({ note: 'note' }).picture()
  const id = await workspace.snapshot()
  repo.write({ a: 'text', binary: '\0', latin: Buffer.of(0xe9) }).sh('ln -s a link')
  const refusal = { code: 'not_text', data: { paths: ['binary', 'latin', 'link'] } }
  await t.rejects(workspace.exportPatch(), refusal)
  await t.rejects(workspace.promote(id, { exportPatch: true }), refusal)
  t.match(repo.run('git', ['hyperion', 'patch']), { status: 1, stdout: /^$/ })
  await workspace.rollback(id)
  t.strictSame(repo.picture(), before)

  repo.write({ note: 'edited' })
  sql(repo, 'DELETE FROM contents WHERE oid = ?', blobId(Buffer.from('note')))
  await t.rejects(open(t, repo).exportPatch(), { code: 'backup_missing', message: /'note'/ })
})

t.test('promote gives the patch, and promotes nothing if it cannot be written', async (t) => {
  const { repo, workspace } = setUp(t)
  const id = await workspace.snapshot()
  repo.write({ a: 'line\n'.repeat(50_000) })
  const patch = await workspace.exportPatch()
  repo.sh('git hyperion promote --patch | head -c 1')
  if (fs.existsSync('/dev/full'))
    t.equal(repo.run('sh', ['-c', 'git hyperion promote --patch > /dev/full']).status, 1)
  t.equal(await workspace.promote(id, { exportPatch: true }), patch)
  t.match(await workspace.list(), [{ status: 'promoted' }])
})

for (const [name, script] of Object.entries({
  'that stays ignored': 'true',
  'that the attempt unignores and stages': ': > .gitignore; git add -A',
  'that the attempt creates and ignores': 'echo key >> .gitignore; echo SECRET > key',
  'that the attempt ignores globally':
    'd=${XDG_CONFIG_HOME:-~/.config}/git; mkdir -p $d; echo key > $d/ignore; echo SECRET > key',
})) {
  t.test(`a secret ${name} is in no patch and no diff`, async (t) => {
    const { repo, workspace } = setUp(t)
    repo.write({ '.env': 'SECRET=1\n' })
    const id = await workspace.snapshot()
    repo.sh(`echo SECRET=2 | tee .env src/.env.local; echo public > a; ${script}`)
    const patch = await workspace.exportPatch(id)
    const diffs = [await workspace.diff(id), await workspace.diff(id, await workspace.snapshot())]
    for (const shown of [patch, ...diffs.map((each) => JSON.stringify(each))]) {
      t.match(shown, 'public')
      t.notMatch(shown, 'SECRET')
    }
  })
}

t.test('diff shows every kind of change, and escapes control characters', async (t) => {
  const { repo, workspace } = setUp(t)
  await workspace.snapshot()
  repo.write({ a: '\x1b[2J\n', binary: '\0', '.env': 'x' })
  repo.sh('chmod 644 binary .env; chmod 755 b; mkdir -m 755 empty; ln -s a link; rm src/c')
  const shown = repo.git('hyperion', 'diff')
  t.match(shown.match(/^diff .*/gm), [
    'diff .env (new file 644; ignored by Git',
    'diff a (modified)',
    /^diff b \(file 6.4 -> file 755\)/,
    'diff binary (new file 644; binary)',
    'diff empty (new directory 755)',
    'diff link (new symlink)',
    'diff src/c (deleted file',
  ])
  t.notMatch(shown, '\x1b')
  await workspace.snapshot()
  t.match(
    repo.git('hyperion', 'diff', '@1', '@0', '--stat'),
    /7 paths changed, 2 lines added, 2 removed$/,
  )
})
