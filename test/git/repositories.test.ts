// Both commands work wherever Git does, and read its settings as it does.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { userInfo } from 'node:os'
import { dirname } from 'node:path'
import t from '../support/tap.js'
import { CONFLICT_MARKER, mergeTrees } from '../../src/git/diff/merge.js'
import { ConversionRules } from '../../src/git/index/conversion.js'
import { readHead, readRef } from '../../src/git/refs/read.js'
import { readConfig } from '../../src/git/repository/config.js'
import { DraftLock } from '../../src/git/repository/draft-lock.js'
import { operationUnderWay } from '../../src/git/repository/operation.js'
import { openRepository } from '../../src/git/repository/repository.js'
import { type Place, Sandbox } from '../support/sandbox.js'

const NEWER_GIT = process.env.HOP_TEST_FSMONITOR_GIT
const needsNewerGit = { skip: !NEWER_GIT && 'needs a newer Git' }
const needsMounts = {
  skip: spawnSync('unshare', ['-m', 'true']).status !== 0 && 'needs mount namespaces',
}
const open = (repo: Place) => openRepository({ cwd: repo.root, env: repo.env })

function setUp(t, { env = {}, name = 'repo', newer = false, server = false } = {}) {
  const sandbox = new Sandbox(t, { env, server })
  if (newer) sandbox.env.PATH = `${dirname(NEWER_GIT)}:${sandbox.env.PATH}`
  return sandbox.repo({ a: 'one\n' }, name)
}

function land(repo: Place, script: string) {
  const workspace = repo.cd(repo.hop('begin', 'a task').workspace)
  workspace.sh(script)
  repo.hop('land', workspace.git('hop', 'propose', '--summary', 'Do a task'))
}

function assertBothWork(t, repo: Place) {
  repo.hyperion('checkpoint')
  repo.write({ a: 'bad' }).hyperion('rollback')
  t.equal(repo.read('a'), 'one\n')
  // The second task gets the first one's tree from the pool.
  for (const file of ['x', 'y']) land(repo, `test -z "$(git status -s)"; echo 1 > ${file}`)
  t.same([repo.git('status', '-s'), repo.git('ls-tree', '--name-only', 'HEAD')], ['', 'a\nx\ny'])
  repo.hop('gc', '--all')
  for (const tool of ['hop', 'hyperion']) t.equal(repo.json(tool, 'doctor').status, 0, tool)
  t.equal(repo.sh('git fsck --no-dangling 2>&1'), '')
}

t.test('with the git backend', async (t) =>
  assertBothWork(t, setUp(t, { env: { HOP_BACKEND: 'git' } })),
)

t.test('with a newline in the root', async (t) =>
  assertBothWork(t, setUp(t, { name: 'new\nline' })),
)

t.test('with an extension that libgit2 does not know', async (t) => {
  const repo = setUp(t)
  repo.sh('git config core.repositoryFormatVersion 1; git config extensions.noop-v1 true')
  assertBothWork(t, repo)
})

t.test('an extension that Git does not know gets no checkpoint', async (t) => {
  const repo = setUp(t)
  repo.sh('git config core.repositoryFormatVersion 1; git config extensions.unheardOf true')
  t.match(repo.json('hyperion', 'checkpoint'), { ok: false, error: { message: /unheardof/ } })
  t.notOk(repo.exists('.hyperion'))
})

t.test('with reftable', needsNewerGit, async (t) => {
  const repo = setUp(t, { newer: true, server: true, env: { GIT_DEFAULT_REF_FORMAT: 'reftable' } })
  assertBothWork(t, repo)
  const repository = open(repo)
  const commit = repo.git('rev-parse', 'HEAD')
  t.same(readHead(repository), { ref: 'refs/heads/main', commit })
  t.same(
    ['refs/heads', 'refs/heads/main~1'].map((name) => readRef(repository, name)),
    [null, null],
  )
  repo.sh('git switch -q --detach; git revert -n HEAD')
  t.same([readHead(repository), operationUnderWay(repository)], [{ ref: null, commit }, 'revert'])
})

t.test('in a relative worktree', needsNewerGit, async (t) => {
  const repo = setUp(t, { newer: true })
  repo.sh('git config worktree.useRelativePaths true; git worktree add -q ../linked')
  assertBothWork(t, repo.cd('../linked'))
})

t.test('with core.worktree', async (t) => {
  const repo = setUp(t)
  repo.sh('mkdir ../files; mv a ../files; git config core.worktree ../../files')
  repo.hyperion('checkpoint')
  repo.write({ '../files/a': 'bad' }).hyperion('rollback')
  land(repo, 'echo 1 > x')
  t.same([repo.read('../files/a'), repo.read('../files/x')], ['one\n', '1\n'])
  repo.sh('git config --unset core.worktree; git config core.bare yes')
  t.throws(() => open(repo), { code: 'not_a_repository' })
})

t.test('in a shared repository, teammates can write wherever Git would let them', async (t) => {
  const repo = setUp(t)
  repo.sh('rm -rf .git; git init -q --shared=group; git add a; git commit -qm first')
  repo.sh(`umask 077; git hyperion checkpoint; cd "$(git hop begin task)"; echo 1 > x
    git hop land --summary 'Do a task'`)
  const folders = '.git/objects .git/refs .git/logs .git/worktrees .git/hop-refs'
  t.equal(repo.sh(`find ${folders} -type d ! -perm -g+w -o ! -perm -g+r ! -name hop-root`), '')
})

t.test(
  "another user's repository is trusted as Git trusts it",
  { skip: process.getuid() !== 0 },
  async (t) => {
    const repo = setUp(t)
    repo.sh('chown -R 65534 .')
    t.match(repo.json('hyperion', 'checkpoint'), { error: { message: /safe\.directory/ } })
    t.notOk(repo.exists('.hyperion'))
    t.equal(open(repo.withEnv({ GIT_DIR: repo.path('.git') })).root, repo.root)
    repo.git('config', '--global', 'safe.directory', repo.root)
    t.ok(repo.json('hyperion', 'checkpoint').ok)
  },
)

t.test('a root whose path is not UTF-8 is refused by name', async (t) => {
  const script = `mv "$PWD" ../$'\\xff'; cd ../$'\\xff'; git hyperion checkpoint 2>&1 || true`
  t.match(setUp(t).sh(script), /is not UTF-8/)
})

t.test('paths in settings are expanded as Git expands them', async (t) => {
  const repo = setUp(t, { newer: Boolean(NEWER_GIT) })
  const assertAgrees = async () =>
    t.equal(
      (await readConfig(open(repo))).path('a.b') ?? '',
      repo.run('git', ['config', '--type=path', 'a.b']).stdout.trim(),
    )
  for (const value of ['x', '~/x', `~${userInfo().username}/x`, '%(prefix)/x', ':(optional)~/x']) {
    repo.git('config', 'a.b', value)
    await assertAgrees()
  }
  repo.write({ '../home/x': '' })
  await assertAgrees()
})

t.test('includeIf matches the path through a symlink', async (t) => {
  const repo = setUp(t, { name: 'data/repo' })
  repo.sh(`ln -s "$(dirname "$PWD")" ~/work; git config -f ~/.work user.email work@example.com
    git config --global 'includeIf.gitdir:~/work/.path' ~/.work`)
  const linked = `${repo.env.HOME}/work/repo`
  land(repo.cd(linked).withEnv({ PWD: linked }), 'echo 1 > x')
  t.equal(repo.git('log', '-1', '--format=%ae %ce'), 'work@example.com work@example.com')
})

for (const workspaceRoot of ['../workspaces', '.hop']) {
  t.test(`includeIf still matches from a workspace in ${workspaceRoot}`, async (t) => {
    const repo = setUp(t, { name: 'data/repo' })
    repo.sh(`ln -s "$(dirname "$PWD")" ~/work; git config -f ~/.work user.email work@example.com
      git config --global 'includeIf.gitdir:~/work/.path' ~/.work
      git config hop.workspaceRoot ${workspaceRoot}
      cd ~/work/repo; cd "$(git hop begin task)"; mkdir d; cd d; echo 1 > x
      git hop land --summary 'Do a task'`)
    t.equal(repo.git('log', '-1', '--format=%ae %ce'), 'work@example.com work@example.com')
  })
}

t.test('workspaces come and go with .git/worktrees mounted apart', needsMounts, async (t) => {
  const repo = setUp(t)
  const script = `mkdir .git/worktrees; mount --bind .git/worktrees .git/worktrees
    (cd "$(git hop begin task)"; echo 1 > x; git hop land --summary Add -- true); git hop gc --all`
  repo.ok('unshare', ['-m', 'sh', '-ec', script])
  t.equal(repo.sh('cat x; ls .git/worktrees'), '1')
  t.equal(repo.json('hop', 'doctor').status, 0)
})

t.test('a task lands where a sandbox keeps .git/worktrees read-only', needsMounts, async (t) => {
  const repo = setUp(t)
  repo.cd(repo.hop('begin', 'leaves a free workspace').workspace).hop('cancel')
  const listed = repo.git('worktree', 'list').split('\n').length
  const script = `mount --bind -o ro .git/worktrees .git/worktrees
    cd "$(git hop begin task)"; echo 1 > new.txt; git hop land --summary 'Do a task' -- true
    git hop complete --summary Done`
  repo.ok('unshare', ['-m', 'sh', '-ec', script])
  t.equal(repo.git('show', 'HEAD:new.txt'), '1')
  t.equal(repo.git('worktree', 'list').split('\n').length, listed)
  t.equal(repo.json('hop', 'doctor').status, 0)
  repo.hop('gc', '--all')
  t.equal(repo.sh('ls .git/hop-worktrees'), '')
})

t.test('the reference-transaction hook hears of the branch, and of no private ref', async (t) => {
  const repo = setUp(t)
  repo.write({ '.git/hooks/reference-transaction': '#!/bin/sh\ncat >> ~/moves\n' })
  repo.sh('chmod +x .git/hooks/reference-transaction')
  land(repo, 'echo 1 > x')
  t.match(repo.read('../home/moves'), `${repo.git('rev-parse', 'HEAD')} refs/heads/main`)
  t.notMatch(repo.read('../home/moves'), 'refs/hop')
})

t.test('short conflict markers are still markers', async (t) => {
  const repo = setUp(t).write({ '.gitattributes': '* conflict-marker-size=3\n' })
  const [base, ours, theirs] = [1, 2, 3].map((n) =>
    repo.sh(`echo ${n} > a; git add a; git write-tree`),
  )
  const { tree } = await mergeTrees(open(repo), { base, ours, theirs })
  t.match(repo.git('show', `${tree}:a`), /^<<< /)
  t.match(repo.git('show', `${tree}:a`), CONFLICT_MARKER)
  t.notMatch(`> ${base} is the commit`, CONFLICT_MARKER)
})

t.test('attributes in attr.tree count', async (t) => {
  const repo = setUp(t)
  const conversion = async () =>
    new ConversionRules(open(repo), await readConfig(open(repo))).at('d/f')
  repo.sh('git config attr.tree HEAD')
  t.match(await conversion(), { addsCr: false })
  repo.write({ 'd/.gitattributes': 'f eol=crlf\n' }).commit()
  fs.rmSync(repo.path('d/.gitattributes'))
  const found = await conversion()
  t.match(found, { addsCr: true })
  repo.sh('echo two > a; git commit -qm other a')
  t.same(await conversion(), found)
})

t.test('without hard links, a lock is still taken, and proved ours', async (t) => {
  const repo = setUp(t)
  const { linkSync } = fs
  const useLink = (link) => (Object.assign(fs, { linkSync: link }), syncBuiltinESMExports())
  useLink(() => {
    throw Object.assign(new Error(), { code: 'EPERM' })
  })
  t.teardown(() => useLink(linkSync))
  const [file, draft] = [repo.path('a'), repo.path('draft')]
  const take = () => (repo.write({ draft: 'new' }), new DraftLock(file, draft).take())
  t.same([take(), repo.read('a.lock'), take()], [true, 'draft', false])
  new DraftLock(file, draft).release()
  t.notOk(repo.exists('a.lock'), 'what a kill left is cleared')
  take()
  new DraftLock(file, draft).commit()
  t.same(repo.picture().a, 'file 644 new')
  t.same(Object.keys(repo.picture()), ['a'])
  repo.write({ 'a.lock': '' })
  t.notOk(take())
  new DraftLock(file, draft).release()
  t.ok(repo.exists('a.lock'), "another's lock stays")
})

t.test('a rollback keeps the version of the index', async (t) => {
  const repo = setUp(t)
  repo.sh('git update-index --index-version 4; git hyperion checkpoint; echo x > a; git add a')
  repo.hyperion('rollback')
  t.same([fs.readFileSync(repo.path('.git/index'))[7], repo.git('status', '-s')], [4, ''])
})
