import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import t from '../../support/tap.js'
import { begin, pathsOf, sql } from '../../support/attempts.js'
import { assertRefused, landed, setUp } from '../../support/landing.js'
import { Sandbox } from '../../support/sandbox.js'

const DAY = 24 * 60 * 60 * 1000

t.test('complete records the answer, and frees a workspace with nothing unlanded', async (t) => {
  const { repo } = setUp(t)
  const { ws, prompt, attempt } = begin(repo)
  ws.write({ b: 'new\n' }).hop('land', '--summary', 'Change b')
  ws.ok('git', ['hop', 'complete', '--summary', 'Done', '--stdin'], 'All is well.\n')
  t.same(sql(repo, 'SELECT status, summary, answer FROM attempts'), [
    { status: 'completed', summary: 'Done', answer: 'All is well.' },
  ])
  assertRefused(t, ws.json('hop', 'checkpoint'), 'no_attempt', 2)
  assertRefused(t, repo.json('hop', 'checkpoint', prompt.id), 'attempt_finished', 1)
  assertRefused(t, repo.json('hop', 'cancel', prompt.id), 'attempt_finished', 1)
  const next = begin(repo)
  t.same([next.workspace, next.attempt.port], [ws.root, attempt.port])
})

t.test('unlanded work is saved and keeps its workspace', async (t) => {
  const { repo } = setUp(t)
  for (const command of [['complete', '--summary', 'Done'], ['cancel']]) {
    const { ws } = begin(repo)
    const { state, workspace, kept } = ws.write({ draft: 'x\n' }).hop(...command)
    t.match(state.id, command[0] === 'cancel' ? /^X_/ : /^C_/)
    t.ok(pathsOf(repo, state).includes('draft'))
    t.same([workspace, ws.read('draft')], [ws.root, 'x\n'])
    t.match(kept, 'has not landed')
  }
})

t.test('an attempt can be cancelled though its workspace is gone or unstorable', async (t) => {
  const { repo } = setUp(t)
  const [gone, nested] = [begin(repo), begin(repo)]
  fs.rmSync(gone.workspace, { recursive: true })
  nested.ws.sh('git init -q clone')
  t.match(repo.hop('cancel', gone.prompt.id), { kept: 'missing or broken' })
  t.match(nested.ws.hop('cancel'), { kept: "'clone'", attempt: { status: 'cancelled' } })
  t.match(repo.hop('gc', '--all').kept, [{ path: nested.workspace }])
  t.ok(nested.ws.exists('clone/.git'))
  t.notMatch(repo.git('worktree', 'list'), gone.workspace)
})

t.test('a workspace is scanned before it is given up', async (t) => {
  const { sandbox, repo: plain } = setUp(t)
  const repo = plain.withEnv({ HOP_SERVER: 'on' })
  const { ws } = begin(repo)
  // No watcher sees a write through a link that was made outside the tree.
  fs.linkSync(ws.path('b'), `${sandbox.dir}/link`)
  fs.writeFileSync(`${sandbox.dir}/link`, 'unseen\n')
  t.equal(repo.git('show', `${ws.hop('complete', '--summary', 'x').state.tree}:b`), 'unseen')
})

t.test('a reconciliation takes over the session, and completes both attempts', async (t) => {
  const { repo } = setUp(t)
  const { ws, task } = begin(repo, '--session', 's')
  ws.write({ b: 'mine\n', c: 'mine\n' }).hop('propose', '--summary', 'Mine')
  landed(repo, 'echo theirs >b; rm c')
  const { status, data } = ws.json('hop', 'land')
  const { workspace, prompt } = data.reconciliation
  t.same([status, prompt.taskId], [20, task.id])
  t.equal(ws.json('hop', 'land').data.reconciliation.workspace, workspace)
  const [{ text }] = sql(repo, 'SELECT text FROM prompts WHERE state_id = ?', prompt.id)
  t.match(text, /- b \(.*\)\n- c \(modify\/delete\)/)
  t.equal(begin(repo, '--session', 's').workspace, workspace)

  const there = repo.cd(workspace)
  assertRefused(t, there.json('hop', 'propose', '--summary', 'Both'), 'markers_remain')
  there.write({ b: 'both\n' }).git('add', 'c')
  there.hop('propose', '--summary', 'Both')
  assertRefused(t, there.json('hop', 'land'), 'check_required')
  there.hop('check', '--', 'true')
  there.hop('land')
  there.hop('complete', '--summary', 'Done')
  const left =
    'SELECT status, trees.name FROM attempts LEFT JOIN trees ON attempt_id = id WHERE task_id = ?'
  t.same(sql(repo, left, task.id), Array(2).fill({ status: 'completed', name: null }))
})

t.test('all of a parked workspace comes back, even after git gc', async (t) => {
  const { repo } = setUp(t, { a: 'a\n', b: 'b\n', '.gitignore': '*.log\n' })
  const { ws, attempt } = begin(repo, '--session', 's')
  const commit = ws.write({ committed: 'x\n' }).commit()
  ws.sh('echo staged >a; git add a; echo unstaged >a; rm b; echo u >untracked; echo i >run.log')
  const look = (place) => [place.picture(), place.git('status', '-s'), place.git('show', ':a')]
  const before = look(ws)
  t.same(repo.hop('gc').parked, [], 'it is not idle yet')
  t.same(repo.hop('gc', '--all').parked, [attempt.id])
  t.notOk(fs.existsSync(ws.root))
  t.equal(repo.git('worktree', 'list').split('\n').length, 1)
  repo.sh('git reflog expire --expire=now --all && git gc -q --prune=now')

  const back = begin(repo, '--session', 's')
  t.same([back.attempt.id, back.attempt.status], [attempt.id, 'open'])
  t.same(look(back.ws), before)
  t.equal(back.ws.git('rev-parse', 'HEAD'), commit)
})

t.test('gc parks what has been idle for a day, judging by the files too', async (t) => {
  const { repo } = setUp(t)
  const [idle, editing] = [begin(repo), begin(repo)]
  idle.ws.sh('echo old >b; touch -t 202001010000 b')
  editing.ws.write({ b: 'just now\n' })
  sql(repo, 'UPDATE attempts SET active_at = active_at - ?', DAY + 1000)
  t.match(repo.hop('gc'), { parked: [idle.attempt.id], kept: [{ path: editing.workspace }] })
  repo.hop('land', '--summary', 'From parking', idle.prompt.id)
  t.equal(repo.read('b'), 'old\n')
})

t.test('gc leaves a workspace that is in use or locked, and says why', async (t) => {
  const { repo } = setUp(t)
  const [entered, opened, locked] = [begin(repo), begin(repo), begin(repo)]
  const file = fs.openSync(opened.ws.path('a'), 'r')
  const user = spawn('sleep', ['300'], { cwd: entered.workspace })
  t.teardown(() => user.kill())
  repo.git('worktree', 'lock', locked.workspace)
  const { parked, kept } = repo.hop('gc', '--all')
  t.same(parked, [])
  t.same(Object.fromEntries(kept.map(({ path, reason }) => [path, reason])), {
    [entered.workspace]: `in use by process ${user.pid}`,
    [opened.workspace]: `in use by process ${process.pid}`,
    [locked.workspace]: "locked with 'git worktree lock'",
  })
  fs.closeSync(file)
  user.kill()
  await once(user, 'exit')
  t.equal(repo.hop('gc', '--all').parked.length, 2)
})

t.test('the trash keeps things for seven days', async (t) => {
  const { repo } = setUp(t)
  repo.hop('init')
  const [old, recent] = [7.1, 6.9].map(
    (days) => `../repo.hop/trash/${Math.round(Date.now() - days * DAY)}-x`,
  )
  repo.write({ [`${old}/file`]: '', [`${recent}/file`]: '' })
  t.same(repo.hop('gc', '--all').removed, [repo.path(old)])
  t.same([repo.exists(old), repo.exists(recent)], [false, true])
})

t.test(
  'a parked workspace keeps its path and its ignored files, however long it waits',
  async (t) => {
    for (const server of [false, true]) {
      const files = { '.gitignore': '.env\n*.log\n', '.worktreeinclude': '.env\n', a: 'a\n' }
      const repo = new Sandbox(t, { server }).repo(files).write({ '.env': 'root\n' })
      const { ws } = begin(repo, '--session', 's')
      ws.write({ '.env': 'edited\n', 'run.log': 'log\n', a: 'one\n' }).hop('checkpoint')
      repo.hop('gc', '--all')
      repo.sh('cd ../repo.hop/trash; for bin in *; do mv $bin 1-${bin#*-}; done')
      repo.hop('gc')
      const back = begin(repo, '--session', 's').ws
      t.same([back.root, back.sh('cat .env run.log a || :')], [ws.root, 'edited\nlog\none'])
      const { state } = back.write({ a: 'two\n' }).hop('checkpoint')
      t.equal(repo.git('show', `${state.commit}:a`), 'two')
    }
  },
)

t.test(
  'what was written at a parked path stays, and the workspace comes back elsewhere',
  async (t) => {
    const { repo } = setUp(t)
    const { ws } = begin(repo, '--session', 's')
    repo.hop('gc', '--all')
    ws.write({ late: 'late\n' })
    t.not(begin(repo, '--session', 's').workspace, ws.root)
    t.equal(ws.read('late'), 'late\n')
  },
)

t.test('taking back what has landed is unlanded work', async (t) => {
  const { repo } = setUp(t)
  const { ws } = begin(repo)
  ws.write({ b: 'x\n' }).hop('land', '--summary', 'Change')
  t.match(ws.write({ b: 'b\n' }).hop('complete', '--summary', 'Done').kept, 'has not landed')
})

t.test('a workspace in the middle of a rebase is not given up', async (t) => {
  const { ws } = begin(setUp(t).repo)
  ws.write({ work: 'work\n' }).commit()
  ws.git('-c', 'sequence.editor=sed -i 1ibreak', 'rebase', '-qi', 'HEAD^')
  t.match(ws.hop('complete', '--summary', 'Done').kept, 'a rebase is under way')
})
