import t from '../support/tap.js'
import { FILES, SDK, setUp } from '../support/hyperion.js'
import { propose } from '../support/landing.js'
import { Sandbox } from '../support/sandbox.js'

t.test('where case is folded, a change of case alone is undone and redone', async (t) => {
  const plain = new Sandbox(t).repo(FILES)
  plain.git('config', 'core.ignoreCase', 'true')
  const repo = plain.withEnv({
    NODE_OPTIONS: `--require "${import.meta.dirname}/../support/fold-case.cjs"`,
    FOLD_CASE_IN: plain.root,
  })
  const before = repo.picture()
  repo.sh('git hyperion checkpoint; mv a x; mv x A; mv src x; mv x SRC; rm b; echo other > B')
  const after = repo.picture()
  repo.hyperion('rollback')
  t.strictSame(repo.picture(), before)
  repo.hyperion('redo')
  t.strictSame(repo.picture(), after)
})

t.test('where case is folded, a landing that changes only case keeps the files', async (t) => {
  const plain = new Sandbox(t).repo(FILES)
  const { id } = propose(plain, 'mv a A; mv src SRC')
  plain.git('config', 'core.ignoreCase', 'true')
  const repo = plain.withEnv({
    NODE_OPTIONS: `--require "${import.meta.dirname}/../support/fold-case.cjs"`,
    FOLD_CASE_IN: plain.root,
  })
  t.equal(repo.hop('land', id).sync.status, 'synced')
  t.equal(plain.sh('LC_ALL=C ls; cat A SRC/c; git status --porcelain'), 'A\nSRC\nb\na\nc')
})

const [COMPOSED, DECOMPOSED] = ['caf\u00e9', 'cafe\u0301']

t.test('with core.precomposeUnicode, a name counts as Git on macOS spells it', async (t) => {
  const plain = new Sandbox(t).repo({ [COMPOSED]: 'one' })
  plain.git('config', 'core.precomposeUnicode', 'true')
  const repo = plain.withEnv({
    NODE_OPTIONS: `--require "${import.meta.dirname}/../support/fold-case.cjs"`,
    FOLD_CASE_IN: plain.root,
  })
  const program = `const workspace = new (require('${SDK}').HyperionWorkspace)('.')
    workspace.snapshot().then(async () => {
      child_process.execSync('mv ${COMPOSED} ${DECOMPOSED}; printf two > ${DECOMPOSED}')
      console.log(JSON.stringify(await workspace.status()))
      await workspace.dispose()
    })`
  const watched = JSON.parse(repo.ok('node', ['-e', program]))
  for (const { created, modified, deleted } of [watched, repo.hyperion('status')])
    t.same([created, modified, deleted], [[], [COMPOSED], []])
})

t.test('core.precomposeUnicode merges no names that the disk keeps apart', async (t) => {
  const repo = new Sandbox(t).repo({ [COMPOSED]: 'one' })
  repo.git('config', 'core.precomposeUnicode', 'true')
  const before = repo.write({ [DECOMPOSED]: 'two', [`${DECOMPOSED}s`]: 'three' }).picture()
  repo.sh('git hyperion checkpoint; rm caf*; git hyperion rollback')
  t.strictSame(repo.picture(), before)
})

t.test('a write that no watcher saw is saved before it is replaced', async (t) => {
  const { repo, workspace } = setUp(t)
  await workspace.snapshot()
  repo.write({ a: 'seen' })
  await workspace.status()
  repo.sh('sleep 0.02; ln a ../link; echo unseen > ../link; rm ../link')
  await workspace.rollback()
  t.equal(repo.read('a'), 'a\n')
  await workspace.redo()
  t.equal(repo.read('a'), 'unseen\n')
})

t.test('an edit while a new base is being made is saved, and rolled back too', async (t) => {
  const { sandbox, repo } = setUp(t)
  const before = repo.picture()
  repo.sh(
    'git hyperion checkpoint; echo edited > a; touch {1..300}; git add -A; git commit -qm more',
  )
  sandbox.at(sandbox.dir).write({
    'slow/git': `#!/bin/sh
      case "$*" in *ls-tree*) echo late > '${repo.path('a')}' ;; esac
      exec '${repo.sh('command -v git')}' "$@"`,
  })
  repo.sh('chmod +x ../slow/git; PATH=$PWD/../slow:$PATH git-hyperion rollback --files-only')
  t.strictSame(repo.picture(), before)
  repo.hyperion('redo', '--files-only')
  t.equal(repo.read('a'), 'late\n')
})
