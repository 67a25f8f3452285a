import { setTimeout as sleep } from 'node:timers/promises'
import t from '../../support/tap.js'
import { HopProject } from '../../../src/hop/hop-project.js'
import { assertRefused, assertSettled, setUp, snapshot } from '../../support/landing.js'

const sh = (script: string) => ['--', 'sh', '-c', script]

t.test('rivals run at once, are checked and compared, and one can be landed', async (t) => {
  const { repo } = setUp(t)
  const before = snapshot(repo)
  const agent = `touch "$HOME/in.$HOP_PORT"
    for n in $(seq 600); do [ $(ls "$HOME" | wc -l) = 4 ] && break; sleep 0.1; done; [ $n != 600 ] || exit 9
    case $HOP_PORT in *10|*20) wc -c >result;; *30) echo wrong >other;; *) echo half >b; echo oops; exit 3;; esac`
  const { attempts } = repo.hop(
    'run',
    '-n',
    '4',
    '--check',
    'test -f result',
    'private words',
    ...sh(agent),
  )
  t.match(attempts, [
    { exitCode: 0, verdict: 'passed', sameAs: null, files: [{ path: 'result', added: 1 }] },
    { exitCode: 0, verdict: 'passed', sameAs: attempts[0].attempt.id },
    { exitCode: 0, verdict: 'failed' },
    { exitCode: 3, verdict: null, answer: 'oops', attempt: { status: 'failed' }, paths: ['b'] },
  ])
  t.equal(new Set(attempts.map(({ attempt }) => attempt.taskId)).size, 1)
  t.equal(repo.cd(attempts[3].workspace).read('b'), 'half\n', "a failed agent's work is kept")
  t.same(snapshot(repo), before)
  t.match(repo.hop('board').attempts[0].overlaps, [{ rival: true, conflicts: null }])

  const { stdout, stderr } = repo.run('git', ['hop', 'compare'])
  t.match(
    stdout,
    /^test -f result +✓ passed.*✓ passed.*✗ failed.* –$[^]*^ {2}other +– +– +\+1 +–$/m,
  )
  t.equal(
    repo.hop('compare', attempts[0].attempt.id, attempts[2].attempt.headId).attempts.length,
    2,
  )
  repo.sh(/'(git hop land[^']+)'/.exec(stderr)![1])
  t.equal(repo.read('result').trim(), '13', 'the prompt came on standard input')
  assertSettled(t, repo)
  t.notMatch(repo.git('log', '--all'), 'private words')
})

t.test('the prompt is one argument, and no shell reads it', async (t) => {
  const { repo } = setUp(t)
  const prompt = `$(touch made); "it's" {prompt}`
  const hop = new HopProject({ cwd: repo.root, env: repo.env, watch: false })
  const command = ['sh', '-c', 'printf %s "$1" >{prompt}; cat >stdin', 'sh', '{prompt}']
  const [{ workspace, paths }] = (await hop.run({ prompt, command })).attempts
  t.same(paths, ['stdin', '{prompt}'])
  t.same(
    paths.map((path) => repo.cd(workspace).read(path)),
    ['', prompt],
  )
})

t.test('an agent need not read a long prompt, and may land by itself', async (t) => {
  const { repo } = setUp(t)
  const agent = 'echo 1 >new; git hop land --summary New; git hop complete --summary New'
  const ran = repo.run(
    'git',
    ['hop', 'run', '--stdin', '--check', 'test -f new', ...sh(agent)],
    'word '.repeat(100_000),
  )
  t.match(ran, { status: 0, stdout: /completed, landed[^]*✓ passed/, stderr: /^1 │ A_/m })
})

t.test('the exit code tells when no attempt is any good', async (t) => {
  const { repo } = setUp(t)
  const missing = repo.json('hop', 'run', 'ask', '--', 'no-such-agent')
  assertRefused(t, missing, 'agent_failed', 1)
  t.match(missing.data.attempts, [{ exitCode: 127, workspace: null }])
  t.same(repo.hop('board').attempts, [])
  repo.git('config', 'hop.check', 'false')
  t.match(repo.run('git', ['hop', 'run', 'ask', ...sh('touch x')]), {
    status: 22,
    stdout: /✗ failed/,
  })
})

t.test('bad options are refused before anything is stored', async (t) => {
  const { repo } = setUp(t)
  for (const args of [
    ['ask'],
    ['--', 'true'],
    ['--check', ' ', 'ask', '--', 'true'],
    ...['0', '9', '1.5'].map((n) => ['-n', n, 'ask', '--', 'true']),
  ]) {
    assertRefused(t, repo.json('hop', 'run', ...args), 'usage', 2)
  }
  t.notOk(repo.exists('.git/hop'))
})

t.test('an interruption ends every agent and keeps their work', async (t) => {
  const { repo } = setUp(t)
  const home = repo.cd(repo.env.HOME)
  const agent = 'echo $$ >pid; touch "$HOME/$HOP_PORT"; exec sleep 100'
  const { child, done } = repo.start('git-hop', ['run', '-n', '2', 'ask', ...sh(agent)])
  while (child.exitCode === null && !(home.exists('20010') && home.exists('20020'))) await sleep(20)
  child.kill('SIGINT')
  t.match(await done, { status: 1, stderr: /interrupted/ })
  const { attempts } = repo.hop('board')
  t.equal(attempts.length, 2)
  for (const { workspace } of attempts)
    t.throws(() => process.kill(Number(repo.cd(workspace).read('pid')), 0))
})
