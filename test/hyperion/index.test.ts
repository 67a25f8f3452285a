// Git's side of a checkpoint: the index, operations under way, and commands that destroy things.
import fs from 'node:fs'
import t from '../support/tap.js'
import { assertUndone, FILES, open, setUp, sql, stateOf, UNCHANGED } from '../support/hyperion.js'

const STAGE = 'echo staged > a; git add a; echo disk > a; echo i > intent; git add -N intent'
const PRUNE = 'git reflog expire --expire=now --all; git gc -q --prune=now'
const CONFLICT = `for b in one two; do git checkout -qb $b main; echo $b > a; git commit -qam $b; done
  git checkout -q main; echo main > a; git commit -qam main`

const FORMS = {
  plain: 'true',
  'version 4': 'git update-index --index-version 4',
  split: 'git config core.splitIndex true; git update-index --split-index',
}
for (const [name, script] of Object.entries(FORMS)) {
  t.test(`staged, unstaged and intent-to-add survive a prune, in a ${name} index`, async (t) => {
    const { repo, workspace } = setUp(t)
    repo.sh(`${script}; ${STAGE}`)
    const diffs = () => repo.sh('git diff; git diff --cached; git write-tree')
    const before = diffs()
    await assertUndone(t, repo, workspace, `git add -A; git write-tree; ${PRUNE}`)
    t.equal(diffs(), before)
    t.equal(repo.run('git', ['fsck']).status, 0)
  })
}

t.test('an index with the same entries is left alone', async (t) => {
  const { repo, workspace } = setUp(t)
  await workspace.snapshot()
  repo.sh('touch -t 200101010000 b; git status; echo z > a')
  const { ino } = fs.statSync(repo.path('.git/index'))
  t.same((await workspace.rollback()).staged, [])
  t.equal(fs.statSync(repo.path('.git/index')).ino, ino)
})

t.test('a deleted index is made anew', async (t) => {
  const { repo, workspace } = setUp(t)
  await assertUndone(t, repo, workspace, 'rm .git/index')
})

t.test("another's index.lock is left alone, and nothing changes", async (t) => {
  const { repo, workspace } = setUp(t)
  await workspace.snapshot()
  repo.sh('echo z > a; git add a; touch .git/index.lock')
  await t.rejects(workspace.rollback(), { code: 'index_locked', exitCode: 23 })
  t.same([repo.read('a'), repo.exists('.git/index.lock')], ['z\n', true])
})

t.test('conflict stages come back, and the merge can be finished', async (t) => {
  const { repo, workspace } = setUp(t)
  repo.sh(`${CONFLICT}; git merge one || true`)
  await assertUndone(t, repo, workspace, 'echo solved > a; git add a')
  repo.sh('git checkout --theirs a; git commit -qam merged')
  t.same(
    [repo.git('show', 'HEAD:a'), repo.git('log', '-1', '--format=%s', 'HEAD^2')],
    ['one', 'one'],
  )
})

t.test('an operation that has begun, ended or been replaced refuses a rollback', async (t) => {
  const { repo, workspace } = setUp(t)
  const refuses = (id: string) =>
    t.rejects(workspace.rollback(id), { code: 'operation_changed', exitCode: 23 })
  repo.sh(CONFLICT)
  const calm = await workspace.snapshot()
  repo.sh('git merge one || true')
  const merging = await workspace.snapshot()
  await refuses(calm)
  repo.sh('git merge --abort')
  await refuses(merging)
  repo.sh('git merge two || true')
  await refuses(merging)
  repo.sh('git merge --abort; git rebase one || true')
  await refuses(calm)
  await workspace.rollback(calm, { filesOnly: true })
  t.same([repo.read('a'), repo.exists('.git/rebase-merge')], ['main\n', true])
})

for (const flag of ['--no-sparse-index', '--sparse-index']) {
  t.test(`what a sparse checkout leaves out is not recreated, with ${flag}`, async (t) => {
    const { repo, workspace } = setUp(t, { ...FILES, 'far/x': 'x', 'far/y/z': 'z' })
    repo.git('sparse-checkout', 'set', flag, 'src')
    await workspace.snapshot()
    t.strictSame(await workspace.reconcile(), UNCHANGED)
    await assertUndone(t, repo, workspace, 'echo z > src/c; rm a; git add -A')
    t.notOk(repo.exists('far'))
  })
}

const WRECKERS = {
  'git clean -fdx': 'git clean -fdxq',
  'git stash -a': 'git stash -aq; git stash clear',
  'a rewrite of history and a prune': `git checkout -q --orphan fresh; git rm -rqf .; git clean -fdxq
    git commit -q --allow-empty -m fresh; git branch -qD main; ${PRUNE}`,
}
for (const [name, script] of Object.entries(WRECKERS)) {
  t.test(`a checkpoint survives ${name}`, async (t) => {
    const { repo } = setUp(t)
    repo.sh(`${STAGE}; git rm -q --cached intent; echo secret > .env`)
    const [before, head] = [stateOf(repo), repo.git('rev-parse', 'HEAD')]
    repo.hyperion('checkpoint')
    repo.sh(script)
    repo.hyperion('rollback', '--files-only')
    t.strictSame(repo.picture(), before.files)
    repo.git('reset', '--soft', head)
    repo.hyperion('rollback')
    t.strictSame(stateOf(repo), before)
    t.equal(repo.git('show', ':a'), 'staged')
  })
}

t.test('a staged blob that is lost everywhere stops a rollback', async (t) => {
  const { repo, workspace } = setUp(t)
  const oid = repo.sh(`${STAGE}; git rev-parse :a`)
  await workspace.snapshot()
  repo.sh(`echo z > b; git add -A; ${PRUNE}`)
  sql(repo, 'DELETE FROM contents WHERE oid = ?', oid)
  const before = stateOf(repo)
  await t.rejects(workspace.rollback(), { code: 'backup_damaged', message: /'a'/ })
  t.strictSame(stateOf(repo), before)
})

t.test(
  'linked worktrees each have their own checkpoints, and the stash is untouched',
  async (t) => {
    const { repo, workspace } = setUp(t)
    repo.sh('echo z > a; git stash -q; git worktree add -q ../linked')
    const linked = repo.cd('../linked')
    const other = open(t, linked)
    const stash = repo.git('stash', 'list', '--format=%H')
    await assertUndone(t, repo, workspace, 'echo main > a; git add a')
    await assertUndone(t, linked, other, 'echo linked > b; git add b')
    for (const { checkpointId } of await workspace.list()) {
      await t.rejects(other.rollback(checkpointId), { code: 'unknown_checkpoint' })
      await workspace.discard(checkpointId)
    }
    await workspace.gc()
    await other.gc()
    t.match(
      repo.git('for-each-ref', 'refs/hyperion'),
      /^\w+ commit\trefs\/hyperion\/worktrees\/\S+$/,
    )
    await other.redo()
    t.same([repo.read('b'), linked.read('b')], ['b\n', 'linked\n'])
    t.equal(repo.git('stash', 'list', '--format=%H'), stash)
  },
)

t.test('no identity, signer, hook, filter or locale is needed, and none is run', async (t) => {
  const { repo } = setUp(t)
  repo.sh(`${STAGE}; : > ~/.gitconfig; printf '#!/bin/sh\\ntouch ~/ran; exit 1' > ~/fail; chmod +x ~/fail
    for h in pre-commit reference-transaction post-index-change; do cp ~/fail .git/hooks/$h; done
    git config commit.gpgSign true; git config gpg.program ~/fail
    echo '* filter=f' > .git/info/attributes; git config filter.f.clean ~/fail`)
  const before = repo.picture()
  const abroad = repo.withEnv({ LC_ALL: 'tr_TR.UTF-8', LANGUAGE: 'de' })
  abroad.sh('git hyperion checkpoint; rm a b .git/index; git hyperion rollback; git hyperion gc')
  t.strictSame(repo.picture(), before)
  t.notOk(repo.exists('../home/ran'))
})

t.test("content that only 'git replace' puts in a commit is copied", async (t) => {
  const { repo, workspace } = setUp(t)
  const head = repo.git('rev-parse', 'HEAD')
  const other = repo.write({ a: 'replaced' }).commit()
  repo.sh(`git reset -q --soft ${head}; git replace ${head} ${other}`)
  await workspace.snapshot()
  repo.sh(`git replace -d ${head}; git reset -q --hard; ${PRUNE}`)
  await workspace.rollback()
  t.same([repo.read('a'), repo.git('show', ':a')], ['replaced', 'replaced'])
})

t.test('content whose blob a partial clone lacks is copied, and nothing is fetched', async (t) => {
  const { repo } = setUp(t)
  repo.git('config', 'uploadpack.allowFilter', 'true')
  repo.git('clone', '-q', '--sparse', '--filter=blob:none', `file://${repo.root}`, '../partial')
  const partial = repo.cd('../partial').write({ note: FILES['src/c'] })
  fs.rmSync(repo.root, { recursive: true })
  await assertUndone(t, partial, open(t, partial), 'rm note a')
})
