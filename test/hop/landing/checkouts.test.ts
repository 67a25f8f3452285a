// Landing into every kind of checkout.
import fs from 'node:fs'
import t from '../../support/tap.js'
import { assertSettled, landed, LINES, propose, setUp } from '../../support/landing.js'

for (const index of ['--no-sparse-index', '--sparse-index']) {
  t.test(
    `paths outside a sparse checkout stay in the commit and off the disk: ${index}`,
    async (t) => {
      const { repo } = setUp(t, { 'in/a': 'a', 'out/b': 'b', 'out/c': 'c' })
      const wide = propose(repo, 'echo new > out/b; echo new > out/new')
      repo.git('sparse-checkout', 'set', index, 'in')
      landed(repo, 'echo new > in/a')
      t.equal(repo.hop('land', wide.id).sync.status, 'synced')
      t.equal(repo.git('ls-files', '-t'), 'H in/a\nS out/b\nS out/c\nS out/new')
      t.equal(repo.git('show', 'HEAD:out/b'), 'new')
      t.notOk(repo.exists('out'))
      assertSettled(t, repo)
    },
  )
}

t.test('under autocrlf and a filter, distant edits merge and blobs stay clean', async (t) => {
  const { repo } = setUp(t, { '.gitattributes': 'run filter=rot\n' })
  repo.sh(`git config core.autocrlf true
    for way in clean smudge; do git config filter.rot.$way 'tr a-z n-za-m'; done`)
  repo.write({ run: LINES, text: LINES }).sh('chmod +x run')
  repo.commit()
  repo.sh('rm run text; git checkout -q .')
  const first = propose(repo, "sed -i '1s/line/first/' run text")
  const second = propose(repo, "sed -i '20s/line/last/' run text")
  for (const { id } of [first, second]) t.equal(repo.hop('land', id).sync.status, 'synced')
  const merged = LINES.replace('line 1', 'first 1').replace('line 20', 'last 20')
  t.equal(repo.read('text'), merged.replaceAll('\n', '\r\n'))
  t.equal(repo.read('run'), repo.read('text'))
  t.equal(`${repo.git('show', 'HEAD:text')}\n`, merged)
  t.match(repo.git('show', 'HEAD:run'), /^svefg 1\n/)
  t.ok(fs.statSync(repo.path('run')).mode & 0o100)
  t.same(repo.hop('status').edits, [])
  assertSettled(t, repo)
})

t.test('a custom merge driver decides, though libgit2 would merge otherwise', async (t) => {
  const { repo } = setUp(t, { '.gitattributes': 'a merge=mine\n', a: LINES })
  repo.git('config', 'merge.mine.driver', 'echo driven > %A')
  const second = propose(repo, "sed -i '20s/$/!/' a")
  landed(repo, "sed -i '1s/$/!/' a")
  repo.hop('land', second.id, '--', 'grep', 'driven', 'a')
  t.equal(repo.read('a'), 'driven\n')
})

t.test('an edit follows a file that the other side renamed', async (t) => {
  const { repo } = setUp(t)
  const edit = propose(repo, "sed -i '1s/$/!/' a")
  landed(repo, 'mv a renamed')
  repo.hop('land', edit.id)
  t.match(repo.read('renamed'), /^line 1!/)
  assertSettled(t, repo)
})

t.test('a split index keeps its flags and what the user intends to add', async (t) => {
  const { repo } = setUp(t)
  repo.sh(`git update-index --split-index --assume-unchanged a b; git update-index --skip-worktree c
    echo n > new; git add -N new`)
  landed(repo, 'echo x >> a')
  t.equal(repo.git('ls-files', '-v'), 'h a\nh b\nS c\nH new')
  assertSettled(t, repo, ' A new')
})

t.test('a gitlink lands, and the checkout of a submodule follows it', async (t) => {
  const { repo, sandbox } = setUp(t)
  const library = sandbox.repo({ l: '1' }, 'library')
  repo.git('submodule', '-q', 'add', library.root, 'lib')
  repo.commit()
  const newer = library.write({ l: '2' }).commit()
  landed(repo, `git submodule -q update --init; git -C lib checkout -q ${newer}`)
  t.equal(repo.git('rev-parse', 'HEAD:lib'), newer)
  t.equal(repo.read('lib/l'), '2')
  assertSettled(t, repo)
})

t.test('a linked worktree of a bare repository is a root like any other', async (t) => {
  const { repo, sandbox } = setUp(t)
  repo.sh('git clone -q --bare . ../bare.git; git -C ../bare.git worktree add -q ../linked main')
  const linked = sandbox.at(`${sandbox.dir}/linked`)
  const config = linked.read('../bare.git/config')
  landed(linked, 'echo x > b')
  t.equal(linked.read('../bare.git/config'), config)
  assertSettled(t, linked)
})

for (const kind of ['--depth=1', '--filter=blob:none']) {
  t.test(`merging and landing in a clone made with ${kind}`, async (t) => {
    const { repo, sandbox } = setUp(t)
    repo.write({ b: 'second' }).commit()
    repo.sh(`git config uploadpack.allowFilter true; git clone -q ${kind} file://$PWD ../clone`)
    const clone = sandbox.at(`${sandbox.dir}/clone`)
    const second = propose(clone, "sed -i '20s/$/!/' a")
    landed(clone, "sed -i '1s/$/!/' a")
    clone.hop('land', second.id)
    t.equal(clone.read('a').split('!').length, 3)
    assertSettled(t, clone)
  })
}

t.test('an inherited GIT_INDEX_FILE is not taken for the real index', async (t) => {
  const { repo } = setUp(t)
  const { id } = propose(repo, 'echo x > b')
  repo.withEnv({ GIT_INDEX_FILE: repo.path('.git/other') }).hop('land', id)
  t.notOk(repo.exists('.git/other'))
  assertSettled(t, repo)
})

t.test('a file in Git LFS reaches the root as content, and the commit as a pointer', async (t) => {
  const { repo } = setUp(t)
  repo.sh("git lfs install --local; git lfs track '*.bin'; echo old > big.bin")
  repo.commit()
  landed(repo, 'echo new > big.bin; echo added > more.bin')
  t.same([repo.read('big.bin'), repo.read('more.bin')], ['new\n', 'added\n'])
  t.match(repo.git('show', 'HEAD:more.bin'), /^version https/)
  assertSettled(t, repo)
})

t.test('a landing may change the attributes of the files that it writes', async (t) => {
  const { repo } = setUp(t)
  const { id } = propose(repo, "echo '*.bat text eol=crlf' > .gitattributes; echo run > go.bat")
  t.equal(repo.hop('land', id).sync.status, 'synced')
  t.equal(repo.read('go.bat'), 'run\r\n')
  assertSettled(t, repo)
})

t.test('a landing may add a file that the ignore rules match', async (t) => {
  const { repo } = setUp(t, { '.gitignore': 'built/\n' })
  landed(repo, 'mkdir built; echo 1 > built/kept; git add -f built')
  t.equal(repo.git('ls-files', 'built'), 'built/kept')
  assertSettled(t, repo)
})
