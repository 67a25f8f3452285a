import fs from 'node:fs'
import t from '../../support/tap.js'
import { begin, pathsOf, sql, treeByGit } from '../../support/attempts.js'
import { assertRefused, follow, killedAt, landed, LINES, setUp } from '../../support/landing.js'

t.test('a checkpoint holds what git add -A would, and leaves the index alone', async (t) => {
  const { repo } = setUp(t, { a: 'a\n', b: 'b\n', c: 'c\n', 'd/e': 'e\n', '.gitignore': '*.log\n' })
  const { ws } = begin(repo)
  ws.sh(`echo more >>a; chmod +x b; rm c; mkdir c; ln -s ../a c/link; rm -r d; echo file >d
    echo x >junk.log; echo x >forced.log; git add -f forced.log; mkfifo pipe; mkdir empty
    echo x >"$(printf 'new\\nline \\377')"; : >-dash`)
  const status = ws.git('status', '--porcelain')
  const { state } = ws.hop('checkpoint')
  t.equal(state.tree, treeByGit(ws))
  t.equal(ws.git('status', '--porcelain'), status)
  t.equal(ws.hop('checkpoint').state.id, state.id, 'nothing changed, so it is the same one')
  const [{ body }] = sql(repo, 'SELECT body FROM proofs WHERE state_id = ?', state.id)
  t.equal(JSON.parse(body).tree, state.tree)
})

t.test("the agent's own commits are in the checkpoint, and outlive git gc", async (t) => {
  const { repo } = setUp(t)
  const { ws, prompt } = begin(repo)
  const commit = ws.write({ committed: 'x\n' }).commit()
  t.ok(pathsOf(repo, ws.hop('checkpoint').state).includes('committed'))
  ws.git('reset', '-q', '--hard', 'HEAD^')
  t.equal(ws.hop('checkpoint').state.tree, prompt.tree)
  repo.sh('git reflog expire --expire=now --all && git gc -q --prune=now')
  t.equal(repo.git('show', `${commit}:committed`), 'x')
})

t.test('a nested repository and a huge new file are refused by name', async (t) => {
  const { repo } = setUp(t, { big: 'x'.repeat(3000) })
  repo.git('config', 'hop.maxFileSize', '2k')
  const { ws } = begin(repo)
  ws.sh('git init -q vendor/clone; echo more >>big')
  t.match(ws.json('hop', 'checkpoint'), { status: 23, data: { paths: ['vendor/clone'] } })
  ws.write({ '.gitignore': 'vendor\n', dump: 'x'.repeat(3000) })
  for (const script of ['true', 'git add dump']) {
    ws.sh(script)
    const refused = ws.json('hop', 'checkpoint')
    assertRefused(t, refused, 'file_too_large')
    t.same(refused.data.paths, ['dump'])
  }
  ws.sh('git rm -qf dump')
  t.same(pathsOf(repo, ws.hop('checkpoint').state), ['.gitignore', 'big'])
})

t.test('a broken workspace is an error, and restore makes a new one', async (t) => {
  const { repo } = setUp(t)
  const damages = [
    'rm -r "$PWD"',
    'rm .git',
    'rm "$(git rev-parse --git-dir)/index"',
    'rm .git; git init -q',
  ]
  for (const damage of damages) {
    const { ws, prompt } = begin(repo)
    ws.write({ work: 'saved\n' }).hop('checkpoint')
    ws.write({ unsaved: 'later\n' }).sh(damage)
    const refused = repo.json('hop', 'propose', '--summary', 'x', prompt.id)
    assertRefused(t, refused, 'workspace_broken', 1)
    if (damage === 'rm .git') assertRefused(t, ws.json('hop', 'checkpoint'), 'workspace_broken', 1)
    follow(repo, refused.error.next, 1)
    t.equal(repo.cd(repo.hop('env', prompt.id).HOP_WORKSPACE).read('work'), 'saved\n')
  }
  t.equal(repo.sh('cat ../repo.hop/trash/*/unsaved'), 'later\nlater\nlater')
})

t.test('a repository that was moved gets its workspaces back', async (t) => {
  const { sandbox, repo } = setUp(t)
  const { ws, prompt } = begin(repo)
  ws.write({ work: 'x\n' })
  const moved = sandbox.at(`${repo.root}-moved`)
  fs.renameSync(repo.root, moved.root)
  follow(moved, moved.json('hop', 'checkpoint', prompt.id).error.next, 0)
  t.ok(pathsOf(moved, moved.hop('checkpoint', prompt.id).state).includes('work'))
})

t.test('restore checkpoints first, so it can be undone', async (t) => {
  const { repo } = setUp(t, { a: 'a\n', 'd/e': 'e\n', '.gitignore': '*.log\n' })
  const { ws } = begin(repo)
  ws.sh('echo one >a; echo one >one; echo kept >x.log')
  const [first, early] = [ws.hop('checkpoint').state, ws.picture()]
  ws.sh('rm one; rm -r d; echo two >d; chmod +x a')
  const late = ws.picture()
  const restored = repo.hop('restore', first.id)
  t.same([ws.picture(), restored.state.tree], [early, first.tree])
  t.equal(ws.git('status', '--porcelain'), 'M  a\nA  one')
  ws.hop('restore', restored.saved.id)
  t.same(ws.picture(), late)
})

t.test('an ignored file in the way of a restore goes to the trash', async (t) => {
  const { repo } = setUp(t)
  const { ws } = begin(repo)
  const { state } = ws.write({ out: 'tracked then\n' }).hop('checkpoint')
  ws.write({ '.gitignore': 'out\n', out: 'ignored now\n' }).hop('restore', state.id)
  t.same(
    [ws.read('out'), repo.sh('cat ../repo.hop/trash/*/out')],
    ['tracked then\n', 'ignored now'],
  )
})

t.test('a proposal is frozen, and needs a change', async (t) => {
  const { repo } = setUp(t)
  const { ws } = begin(repo)
  assertRefused(t, ws.json('hop', 'propose', '--summary', 'Nothing'), 'nothing_to_propose', 1)
  assertRefused(t, ws.json('hop', 'land'), 'no_proposal', 1)
  const { proposal } = ws.write({ b: 'proposed\n' }).hop('propose', '--summary', 'Change b')
  t.equal(ws.hop('propose', '--summary', 'Change b').proposal.id, proposal.id)
  ws.write({ b: 'later\n' }).hop('land')
  t.same([repo.read('b'), ws.read('b')], ['proposed\n', 'later\n'])
})

t.test('refresh merges newer landings, and restore goes back before them', async (t) => {
  const { repo } = setUp(t)
  const { ws } = begin(repo)
  ws.sh("sed -i 's/^line 1$/mine/' a")
  const head = landed(repo, "sed -i 's/^line 20$/theirs/' a; rm c")
  const { saved, workspace } = ws.hop('refresh')
  t.equal(workspace, ws.root)
  t.equal(ws.read('a'), LINES.replace('line 1\n', 'mine\n').replace('line 20', 'theirs'))
  t.same([ws.git('rev-parse', 'HEAD'), ws.git('status', '--porcelain')], [head.commit, 'M  a'])
  const merged = ws.read('a')
  ws.hop('restore', saved.id)
  t.ok(ws.exists('c'))
  ws.hop('land', '--summary', 'Mine')
  t.same([repo.read('a'), repo.exists('c')], [merged, false], 'the other landing is not undone')
})

t.test('a refresh that conflicts leaves markers, which cannot be proposed', async (t) => {
  const { repo } = setUp(t)
  const { ws } = begin(repo)
  ws.write({ b: 'mine\n' })
  landed(repo, 'echo theirs >b')
  t.match(ws.json('hop', 'refresh'), { status: 20, data: { conflicts: [{ path: 'b' }] } })
  t.match(ws.read('b'), /<<<<<<<[^]*theirs[^]*mine/)
  assertRefused(t, ws.json('hop', 'propose', '--summary', 'Both'), 'markers_remain')
  ws.write({ b: 'both\n' }).hop('land', '--summary', 'Both', '--', 'true')
  t.equal(repo.read('b'), 'both\n')
})

t.test('a refresh that is killed half way is finished, and undoes no landing', async (t) => {
  const { repo } = setUp(t)
  const { ws } = begin(repo)
  ws.write({ mine: 'mine\n' })
  landed(repo, 'echo theirs | tee a b c')
  killedAt(ws, 'BEFORE', 'b', 'refresh')
  t.equal(ws.read('b'), 'b\n')
  ws.write({ after: 'after the kill\n' }).hop('land', '--summary', 'Mine')
  t.equal(repo.sh('cat a b c mine after'), 'theirs\ntheirs\ntheirs\nmine\nafter the kill')
})

t.test('restore and refresh leave a merge under way in the workspace alone', async (t) => {
  const { repo } = setUp(t)
  const { ws, prompt } = begin(repo)
  const other = ws.write({ b: 'other\n' }).commit()
  ws.sh(`git checkout -q HEAD^; echo own >b; git commit -qam own; ! git merge -q ${other}`)
  const refused = ws.json('hop', 'restore', prompt.id)
  assertRefused(t, refused, 'operation_under_way')
  follow(ws, refused.error.next, 0)
  const lock = ws.git('rev-parse', '--git-path', 'index.lock')
  fs.writeFileSync(lock, '')
  assertRefused(t, ws.json('hop', 'restore', prompt.id), 'git_locked')
  fs.rmSync(lock)
  t.equal(ws.hop('restore', prompt.id).state.tree, prompt.tree)
})

t.test('a refresh keeps work that has landed only on another branch', async (t) => {
  const { repo } = setUp(t)
  repo.git('branch', 'release')
  const { ws } = begin(repo)
  ws.write({ b: 'fix\n' }).hop('accept', '--onto', 'release', '--summary', 'Fix')
  repo.write({ c: 'newer\n' }).commit()
  ws.hop('refresh')
  t.same([ws.read('b'), ws.read('c')], ['fix\n', 'newer\n'])
})
