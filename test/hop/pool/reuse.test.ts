import { spawn } from 'node:child_process'
import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import t from '../../support/tap.js'
import { findFolderUsers } from '../../../src/system/open-files.js'
import { begin, finishTask, sql } from '../../support/attempts.js'
import { assertRefused, killedAt, landed, setUp } from '../../support/landing.js'

async function until(condition) {
  for (const end = Date.now() + 60_000; !(await condition()); await sleep(25)) {
    if (Date.now() > end) throw new Error(`it never came to pass: ${condition}`)
  }
}

function assertAsNew(t, ws, repo) {
  t.same(ws.picture(), repo.picture())
  t.equal(ws.git('diff-files', '--name-only'), '', 'the stat data is right')
  t.equal(ws.git('status', '--porcelain', '--branch'), '## HEAD (no branch)')
  t.equal(ws.git('ls-files', '-v', '--stage'), repo.git('ls-files', '-v', '--stage'))
  t.equal(ws.git('rev-parse', 'HEAD'), repo.git('rev-parse', 'HEAD'))
}

for (const HOP_SERVER of ['off', 'on']) {
  t.test(`a finished tree is reused as if new (server ${HOP_SERVER})`, async (t) => {
    const repo = setUp(t, { a: 'a\n', b: 'b\n', same: 's\n', 'd/e': 'e\n', f: 'f\n' }).repo.withEnv(
      { HOP_SERVER },
    )
    const first = finishTask(
      repo,
      'git switch -qc topic; echo 1 >a; git commit -qam 1; git update-index --assume-unchanged b; mkdir -p x/y',
    )
    const inode = fs.statSync(first.path('same')).ino
    repo.sh(
      'chmod +x a; rm -r d f; echo d >d; mkdir f; ln -s ../a f/g; echo 2 >"$(printf "\\377")"',
    )
    repo.commit()
    const { ws } = begin(repo)
    t.same([ws.root, fs.statSync(ws.path('same')).ino], [first.root, inode])
    assertAsNew(t, ws, repo)
    t.equal(repo.git('log', '-1', '--format=%s', 'topic'), '1', "the agent's branch stays")
  })
}

t.test('kept ignored files stay, and the others go to the trash', async (t) => {
  const { repo } = setUp(t, { '.gitignore': 'node_modules\n.venv\nbuild\n*.log\n' })
  const fill =
    'mkdir -p p/node_modules .venv build/cache; touch p/node_modules/m .venv/v build/{out,cache/c} x.log'
  const ws = finishTask(repo, `${fill}; echo 1 >p/a`)
  const found = (place, folder) =>
    place.sh(`cd ${folder}; find . -type f ! -name '.git*' | sort`).split('\n')
  t.same(found(ws, '.'), ['./.venv/v', './p/a', './p/node_modules/m'])
  t.same(found(repo, '../repo.hop/trash/*'), ['./build/cache/c', './build/out', './x.log'])
  repo.git('config', 'hop.keep', 'build/cache/**')
  t.same(found(finishTask(repo, `${fill}; echo 2 >p/a`), '.'), ['./build/cache/c', './p/a'])
})

t.test('what was kept goes once it is no longer ignored', async (t) => {
  const { repo } = setUp(t, { '.gitignore': 'node_modules\n' })
  const first = finishTask(repo, 'mkdir node_modules; touch node_modules/m a')
  repo.write({ '.gitignore': '' }).commit()
  t.equal(begin(repo).workspace, first.root)
  assertAsNew(t, first, repo)
})

t.test('what is written in a freed workspace is in the trash after its reuse', async (t) => {
  const { repo } = setUp(t)
  const ws = finishTask(repo, 'echo 1 >a').write({ b: 'late edit\n', 'n/late': 'late file\n' })
  t.equal(begin(repo).workspace, ws.root)
  assertAsNew(t, ws, repo)
  t.equal(repo.sh('cat ../repo.hop/trash/*/{b,n/late}'), 'late edit\nlate file')
})

t.test('a tree that a process still uses is not reused', async (t) => {
  const { repo } = setUp(t)
  const first = finishTask(repo, 'echo 1 >a')
  const user = spawn('sleep', ['300'], { cwd: first.root })
  t.teardown(() => user.kill())
  t.not(begin(repo).workspace, first.root)
})

t.test('a free tree that is damaged, or whose Git is in mid-step, is replaced', async (t) => {
  const { repo } = setUp(t)
  const gitDir = '"$(git rev-parse --git-dir)"'
  const damages = [
    'rm -r "$PWD"',
    'git bisect start',
    `echo x >${gitDir}/index`,
    `rm ${gitDir}/hop-index-*`,
  ]
  for (const damage of damages) {
    finishTask(repo, 'echo x >>a').sh(damage)
    const { ws } = begin(repo)
    assertAsNew(t, ws, repo)
    ws.hop('cancel')
  }
  t.equal(repo.git('worktree', 'list').split('\n').length, 2)
})

t.test('a begin that is killed in mid-rewrite leaves nothing wrong for the next', async (t) => {
  const { repo } = setUp(t)
  const first = finishTask(repo, 'echo 1 >a')
  repo.sh('echo 2 | tee a b c; git commit -qam 2')
  killedAt(repo, 'BEFORE', first.path('b'), 'begin', 'p')
  repo.git('revert', '--no-edit', 'HEAD')
  t.equal(begin(repo).workspace, first.root)
  assertAsNew(t, first, repo)
})

t.test('a copy of the repository never touches the trees of the original', async (t) => {
  for (const workspaceRoot of ['', '~/trees']) {
    const { sandbox, repo } = setUp(t)
    repo.git('config', 'hop.workspaceRoot', workspaceRoot)
    const first = finishTask(repo, 'echo 1 >a')
    const before = [first.picture(), first.git('rev-parse', 'HEAD')]
    repo.sh('cp -a . ../copy')
    const copy = sandbox.at(`${sandbox.dir}/copy`)
    assertAsNew(t, begin(copy).ws, copy)
    copy.hop('gc', '--all')
    t.same([first.picture(), first.git('rev-parse', 'HEAD')], before)
  }
})

t.test('hop.workspaceRoot moves every tree out of the repository', async (t) => {
  const { sandbox, repo } = setUp(t)
  repo.git('config', 'hop.workspaceRoot', 'inside')
  assertRefused(t, repo.json('hop', 'begin', 'p'), 'bad_setting', 2)
  repo.git('config', 'hop.workspaceRoot', '~/trees')
  const { ws } = begin(repo)
  const home = `${sandbox.env.HOME}/trees/repo-`
  t.match(ws.root, home)
  t.match(ws.write({ b: 'new\n' }).hop('check', '--', 'pwd').evidence.output, home)
  t.match(ws.hop('land', '--summary', 'x', '--', 'pwd', '-P').evidence.output, home)
  t.equal(repo.read('b'), 'new\n')
  t.equal(fs.statSync(`${ws.root}/../..`).mode & 0o777, 0o700)
})

t.test('one spare is made in the background, and the next begin takes it', async (t) => {
  const files = Object.fromEntries(
    Array.from({ length: 500 }, (_, n) => [`d${n % 9}/f${n}`, `${n}\n`]),
  )
  const { repo } = setUp(t, files)
  const spares = () => sql(repo, 'SELECT name FROM trees WHERE attempt_id IS NULL AND tree NOTNULL')
  begin(repo)
  // Only then is the database opened, since this process would count as a user of the root.
  await until(
    async () =>
      repo.git('worktree', 'list').split('\n').length > 2 && !(await findFolderUsers())(repo.root),
  )
  const [spare, ...others] = spares()
  t.same(others, [])
  repo.git('config', 'hop.spare', 'false')
  landed(repo, `echo 1 >d0/f0; test "\${PWD##*/}" = ${spare.name}`)
  t.same(spares(), [])
})

t.test('a large root is first read in the background, and Git answers meanwhile', async (t) => {
  const { repo } = setUp(t, { '.gitignore': '.env\n', '.worktreeinclude': '.env\n' })
  repo.sh('git config hop.spare false; mkdir d; cd d; seq 2000 | xargs touch')
  repo.commit()
  repo.write({ '.env': 'x\n', 'd/1': 'edited\n', 'new/file': '' })
  const seen = ({ ws, rootEdits }) => [ws.read('.env'), rootEdits]
  t.same(seen(begin(repo)), ['x\n', ['d/1', 'new/file']])
  await until(
    async () => repo.exists('.git/hop/root/ledger') && !(await findFolderUsers())(repo.root),
  )
  t.same(seen(begin(repo)), ['x\n', ['d/1', 'new/file']])
})

t.test('the background process ends with its repository, and brings nothing back', async (t) => {
  const { sandbox, repo } = setUp(t, { a: 'a\n', '.gitattributes': 'a filter=slow\n' })
  // The second checkout, which is the spare's, hangs for as long as Git listens.
  const smudge =
    'if ! mkdir "$HOME/first"; then touch "$HOME/second"; while echo; do sleep 0.05; done; fi; cat'
  repo.git('config', 'filter.slow.smudge', smudge)
  repo.git('config', 'hop.spare', 'true')
  begin(repo)
  await until(() => fs.existsSync(`${sandbox.env.HOME}/second`))
  t.ok((await findFolderUsers())(repo.root))
  fs.renameSync(repo.root, `${sandbox.dir}/deleted`)
  await until(async () => !(await findFolderUsers())(sandbox.dir))
  t.notOk(fs.existsSync(repo.root))
})

t.test("a reused tree has none of the last attempt's Hyperion checkpoints", async (t) => {
  const { repo } = setUp(t, { a: 'a\n' })
  const first = finishTask(repo, 'echo draft >a; git hyperion checkpoint; echo 1 >a')
  const { ws } = begin(repo)
  t.equal(ws.root, first.root)
  t.match(ws.json('hyperion', 'rollback', '--files-only'), {
    error: { code: 'unknown_checkpoint' },
  })
  t.equal(ws.read('a'), '1\n')
})
