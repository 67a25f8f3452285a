import fs from 'node:fs'
import t from '../../support/tap.js'
import { begin, finishTask, pathsOf, sql } from '../../support/attempts.js'
import { assertRefused, setUp } from '../../support/landing.js'

const IGNORES = { '.gitignore': '.env*\nconfig/\n*.log\nnode_modules\n' }
const IGNORED = {
  '.env': 'SECRET=1\n',
  'api/.env': 'api\n',
  'config/local.json': '{}\n',
  'config/huge.bin': '',
  'run.log': '',
}

t.test('ignored files that .worktreeinclude names are copied to every tree', async (t) => {
  const { repo } = setUp(t, IGNORES)
  const rules = '# mine\n.env\nconfig/*\n!*.bin\nuntracked\n'
  repo.write({ ...IGNORED, untracked: 'not ignored\n' }).sh('chmod 600 .env')
  const list = "find . -type f ! -name '.git*' | sort"
  const windows = `\ufeff${rules.slice(7).replaceAll('\n', '\r\n')}`
  for (const saved of [
    rules,
    rules.replaceAll('\n', '\r'),
    windows,
    Buffer.from(windows, 'utf16le'),
  ]) {
    const { ws } = begin(repo.write({ '.worktreeinclude': saved }))
    t.equal(ws.sh(list), './.env\n./api/.env\n./config/local.json')
    t.equal(fs.statSync(ws.path('.env')).mode & 0o777, 0o600)
    t.equal(ws.hop('check', '--', 'sh', '-c', list).evidence.output.trim(), ws.sh(list))
  }
})

t.test('a copy is fresh for each attempt, and its own', async (t) => {
  const { repo } = setUp(t, { ...IGNORES, '.worktreeinclude': '.env\n' })
  const first = finishTask(repo.write(IGNORED), 'echo agent >.env; touch a')
  t.equal(repo.read('.env'), 'SECRET=1\n')
  const { ws } = begin(repo.write({ '.env': 'SECRET=2\n' }))
  t.same([ws.root, ws.read('.env')], [first.root, 'SECRET=2\n'])
})

t.test('copied files enter no state, even if .gitignore goes and they are committed', async (t) => {
  const { repo } = setUp(t, { ...IGNORES, '.worktreeinclude': '.env\n' })
  const { ws, prompt } = begin(repo.write({ ...IGNORED, 'node_modules/m/index.js': '' }))
  ws.sh('rm .gitignore; touch a')
  t.same(pathsOf(repo, ws.hop('checkpoint').state), ['.worktreeinclude', 'a'])
  ws.commit()
  t.same(pathsOf(repo, ws.hop('checkpoint').state), ['.worktreeinclude', 'a'])
  repo.hop('gc', '--all')
  const { proposal } = repo.hop('propose', '--summary', 'x', prompt.id)
  t.same(pathsOf(repo, proposal), ['.worktreeinclude', 'a'])
})

t.test('a copy is never written through a link in the tree', async (t) => {
  const { sandbox, repo } = setUp(t, { ...IGNORES, '.worktreeinclude': '.env\n' })
  const { ws } = begin(repo.write(IGNORED))
  ws.sh('rm -r api; ln -s "$HOME" api')
  ws.hop('check', '--', 'true')
  t.notOk(fs.existsSync(`${sandbox.env.HOME}/.env`))
})

t.test('hop.setup runs when a tree is new or a lock file has changed', async (t) => {
  const { sandbox, repo } = setUp(t, { ...IGNORES, 'yarn.lock': '1\n' })
  const setup =
    'mkdir -p node_modules; cp yarn.lock node_modules/; echo "$HOP_WORKSPACE" >>"$HOME/runs"'
  repo.write({ 'node_modules/roots': '' }).git('config', 'hop.setup', setup)
  const runs = () => sandbox.at(sandbox.env.HOME).read('runs').trim().split('\n')
  const ws = finishTask(repo, 'touch a; test ! -e node_modules/roots')
  finishTask(repo, 'echo 2 >yarn.lock')
  t.same(runs(), [ws.root])
  begin(repo)
  t.same([runs().length, ws.read('node_modules/yarn.lock')], [2, '2\n'])

  const installed = () => ws.hop('check', '--', 'cat', 'node_modules/yarn.lock').evidence.output
  t.same([installed(), installed(), runs().length], ['2\n', '2\n', 3])
  ws.write({ 'yarn.lock': '3\n' })
  t.same([installed(), runs().length], ['3\n', 4])
})

t.test('a check sees the exact tree though hop.setup edits it', async (t) => {
  const { repo } = setUp(t)
  const { ws } = begin(repo)
  repo.git('config', 'hop.setup', 'echo edited >b')
  t.equal(ws.hop('check', '--', 'cat', 'b').evidence.output, 'b\n')
})

t.test('a failing hop.setup fails the attempt, and is tried again', async (t) => {
  const { repo } = setUp(t)
  repo.git('config', 'hop.setup', 'echo no network; test -e "$HOME/fixed"')
  const failed = repo.json('hop', 'begin', '--session', 's', 'p')
  assertRefused(t, failed, 'setup_failed', 1)
  t.equal(failed.data.output, 'no network\n')
  t.match(sql(repo, 'SELECT status, head_id FROM attempts'), [{ status: 'failed', head_id: /^F_/ }])
  repo.sh('touch "$HOME/fixed"')
  t.equal(begin(repo, '--session', 's').attempt.status, 'open')
})

t.test('no ref reaches a copied file that the agent committed or staged', async (t) => {
  const { repo } = setUp(t, { ...IGNORES, '.worktreeinclude': '.env\n' })
  const { ws } = begin(repo.write(IGNORED), '--session', 's')
  ws.sh(`touch a; git add -f a .env; git commit -qm One; git rm -q --cached .env
    git commit -qm Two; git add -f .env`)
  const { state } = ws.hop('checkpoint')
  t.equal(ws.hop('checkpoint').state.id, state.id)
  repo.hop('gc', '--all')
  t.notMatch(repo.git('rev-list', '--objects', '--glob=refs/*'), repo.git('hash-object', '.env'))
  const back = begin(repo, '--session', 's').ws
  t.equal(back.git('log', '--format=%an %s'), 'Test Two\nTest One\nTest first')
  t.equal(back.git('ls-tree', '--name-only', 'HEAD^'), '.gitignore\n.worktreeinclude\na')
})
