import fs from 'node:fs'
import t from '../../support/tap.js'
import { begin, finishTask, sql, treeByGit } from '../../support/attempts.js'
import { assertSettled, LINES, setUp } from '../../support/landing.js'
import { Sandbox } from '../../support/sandbox.js'

const ROT13 = 'tr a-zA-Z n-za-mN-ZA-M'
const crlf = (text) => text.replaceAll('\n', '\r\n')

t.test('with autocrlf, a filter and a script, distant edits land as clean blobs', async (t) => {
  const repo = new Sandbox(t).repo()
  repo.sh(`git config core.autocrlf true; git config filter.rot.smudge '${ROT13}'
    git config filter.rot.clean 'echo %f >>"$HOME/cleaned"; ${ROT13}'`)
  repo.write({
    '.gitattributes': crlf('*.rot filter=rot\n'),
    'a.rot': crlf(LINES),
    'idle.rot': crlf('x\n'),
    run: crlf(LINES),
  })
  repo.sh('chmod +x run')
  repo.commit()
  const [one, two] = [begin(repo).ws, begin(repo).ws]
  t.same(one.picture(), repo.picture())
  one.sh("sed -i 's/line 2\\r/one\\r/' a.rot run")
  two.sh("sed -i 's/line 19/two/' a.rot run")
  repo.sh('rm "$HOME/cleaned"')
  one.hop('checkpoint')
  one.hop('propose', '--summary', 'One')
  t.equal(repo.sh('cat "$HOME/cleaned"'), 'a.rot', 'only what changed is filtered, and once')
  one.hop('land')
  two.hop('land', '--summary', 'Two', '--', 'cmp', 'a.rot', 'run')

  const merged = LINES.replace('line 2\n', 'one\n').replace('line 19', 'two')
  t.same([repo.read('a.rot'), repo.read('run')], [crlf(merged), crlf(merged)])
  t.equal(repo.sh(`git show HEAD:a.rot | ${ROT13}; git show HEAD:run; echo`), merged + merged)
  t.match(repo.git('ls-tree', 'HEAD', 'run'), /^100755/)
  assertSettled(t, repo)
  one.hop('complete', '--summary', 'Done')
  t.equal(begin(repo).workspace, one.root)
  t.same([one.picture(), one.git('status', '--porcelain')], [repo.picture(), ''])
})

t.test(
  'attributes and settings give what git add -A gives, and come back as Git writes them',
  async (t) => {
    const cases = {
      'text=auto over a blob with CRLF': [
        'echo "* text=auto" >.gitattributes',
        "printf 'b\\r\\n' | tee -a dos >new",
      ],
      'eol=crlf in a subdirectory': [
        'mkdir d; echo "new text eol=crlf" >d/.gitattributes',
        "printf 'x\\r\\n' >d/new",
      ],
      'an encoding': [
        'echo "*.txt working-tree-encoding=UTF-16LE" >.git/info/attributes',
        "printf 'h\\0\\n\\0' >w.txt",
      ],
      ident: [
        'mkdir -p ~/.config/git; echo "*.c ident" >~/.config/git/attributes',
        "echo '$Id: old $' >x.c",
      ],
      'attributes that the agent adds': [
        'true',
        "echo '*.bat eol=crlf' >.gitattributes; printf 'x\\r\\n' >x.bat",
      ],
      'autocrlf=input': [
        'git config core.autocrlf input',
        "printf 'x\\r\\n' >new; printf '\\0\\r\\n' >binary",
      ],
      'fileMode=false': [
        'git config core.fileMode false',
        'chmod +x plain; echo x >>run; chmod -x run; git update-index --chmod=+x dos',
      ],
      'symlinks=false': [
        'git config core.symlinks false; rm link; git checkout link',
        'printf run >link',
      ],
    }
    for (const [name, [prepare, edit]] of Object.entries(cases)) {
      const sandbox = new Sandbox(t)
      const repo = sandbox.repo({ dos: 'a\r\n', plain: 'p\n', run: 'r\n' })
      repo.sh(
        `chmod +x run; ln -s plain link; git add -A; ${prepare}; git add '*.gitattributes' || :; git commit -qm 2`,
      )
      const { ws } = begin(repo)
      ws.sh(edit)
      const expected = treeByGit(ws)
      t.equal(ws.hop('land', '--summary', 'x').state.tree, expected, name)
      repo.git('worktree', 'add', '-q', '--detach', '../by-git')
      t.same(repo.picture(), sandbox.at(`${sandbox.dir}/by-git`).picture(), name)
      assertSettled(t, repo)
    }
  },
)

t.test('a required filter that fails is reported, and leaves nothing to propose', async (t) => {
  const { repo } = setUp(t, { '.gitattributes': '*.enc filter=crypt\n', 'a.enc': 'a\n' })
  repo.sh(`git config filter.crypt.required true; git config filter.crypt.clean cat
    git config filter.crypt.smudge 'test -e "$HOME/key" && cat || { echo the key is missing >&2; exit 1; }'`)
  const assertFails = (attempts) => {
    t.match(repo.json('hop', 'begin', 'p'), { status: 1, error: { message: 'the key is missing' } })
    t.equal(sql(repo, 'SELECT * FROM attempts').length, attempts)
    t.equal(repo.git('worktree', 'list').split('\n').length, 1)
  }
  assertFails(0)
  repo.sh('touch "$HOME/key"')
  finishTask(repo, 'touch b')
  repo.write({ 'a.enc': 'changed\n' }).sh('git commit -qam changed; rm "$HOME/key"')
  assertFails(1)
})

t.test('Git LFS files are pointers in states, and content in every tree', async (t) => {
  const repo = new Sandbox(t).repo()
  repo.sh(
    'git lfs install --local; git lfs track "*.bin"; chmod 644 .gitattributes; head -c 50000 /dev/urandom | tee old.bin >same.bin',
  )
  repo.commit()
  const { ws } = begin(repo)
  t.same(ws.picture(), repo.picture())
  ws.sh('head -c 60000 /dev/urandom >old.bin; head -c 70000 /dev/urandom >new.bin')
  const sizes = ['--', 'sh', '-c', 'cat *.bin | wc -c']
  t.match(ws.hop('check', ...sizes).evidence.output, '180000')
  ws.sh('echo >>new.bin')
  t.match(ws.hop('check', ...sizes).evidence.output, '180001')
  ws.hop('land', '--summary', 'Assets')
  t.same(repo.picture(), ws.picture())
  t.match(repo.git('show', 'HEAD:new.bin'), /^version https:.*size 70001$/s)
  repo.git('lfs', 'fsck')
  assertSettled(t, repo)
})

t.test('files too large or too many to hold in memory go through Git', async (t) => {
  const { repo } = setUp(t)
  const first = finishTask(repo, 'touch x')
  const { ws } = begin(repo)
  ws.sh(
    'head -c 20000000 /dev/zero >large; mkdir many; for n in $(seq 400); do echo $n >many/$n; done',
  )
  t.equal(ws.hop('land', '--summary', 'x').state.tree, treeByGit(first))
  t.equal(fs.statSync(repo.path('large')).size, 20_000_000)
  assertSettled(t, repo)
})
