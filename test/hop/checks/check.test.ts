import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import t from '../../support/tap.js'
import {
  CappedOutput,
  KEPT_AT_EACH_END,
} from '../../../src/hop/workspaces/provision/capped-output.js'
import { begin, sql, TOKEN, treeByGit } from '../../support/attempts.js'
import { assertRefused, landed, setUp, snapshot } from '../../support/landing.js'

const sh = (script) => ['--', 'sh', '-ec', script]

t.test('a check runs on a frozen copy, with the variables, and stores evidence', async (t) => {
  const { repo } = setUp(t)
  const { ws, attempt, task } = begin(repo, '--agent', 'codex')
  ws.write({ b: 'new\n' })
  const script =
    'pwd; cat b; git status -s; echo wrecked >b; env | grep -v SERVER | grep ^HOP_ | sort'
  const { evidence, state } = ws.hop('check', ...sh(script))
  const [where, ...lines] = evidence.output.trim().split('\n')
  t.match(where, repo.path('../repo.hop/checks/'))
  t.same(lines, [
    'new',
    'HOP_AGENT=codex',
    `HOP_ATTEMPT_ID=${attempt.id}`,
    `HOP_PORT=${attempt.port}`,
    `HOP_ROOT=${repo.root}`,
    `HOP_STATE_ID=${state.id}`,
    `HOP_TASK_ID=${task.id}`,
    `HOP_WORKSPACE=${where}`,
  ])
  t.match(evidence, { tree: treeByGit(ws), exitCode: 0, command: ['sh', '-ec', script] })
  t.equal(ws.read('b'), 'new\n')
  t.throws(() => sql(repo, 'UPDATE evidence SET exit_code = 1'), /cannot be changed/)
})

t.test('a failure is exit 22 with its evidence', async (t) => {
  const { repo } = setUp(t)
  const { ws } = begin(repo)
  assertRefused(t, ws.json('hop', 'check'), 'no_check', 2)
  const failed = (...args) => ws.json('hop', 'check', ...args)
  t.match(failed(...sh('echo why >&2; exit 3')), {
    status: 22,
    data: { evidence: { exitCode: 3, output: 'why\n' } },
  })
  t.match(failed('--', './no-such-program').data.evidence, { exitCode: 127, output: 'not found' })
  t.match(failed(...sh('kill -9 $$')).data.evidence, { exitCode: 137 })
  repo.sh("git config hop.checkTimeout 1; git config hop.check 'sleep 60'")
  t.match(failed(), { status: 22, data: { evidence: { timedOut: true } } })
  t.equal(sql(repo, 'SELECT * FROM evidence').length, 4)
  repo.git('config', 'hop.checkTimeout', '9999999')
  t.equal(ws.json('hop', 'check', '--', 'sleep', '0.1').status, 0, 'a limit of months ends nothing')
})

t.test('output is shown as it comes, with control characters spelled out', async (t) => {
  const { ws } = begin(setUp(t).repo)
  const ran = ws.run('git', ['hop', 'check', '--', 'printf', '\\033[31mred\\033]0;title\\007\\n'])
  t.match(ran, { stdout: /^E_\w+\n$/, stderr: 'red\\x1b]0;title\\x07\n' })
})

t.test('nothing that one check leaves is seen by the next', async (t) => {
  const { repo } = setUp(t, { a: 'a\n', b: 'b\n', '.gitignore': 'out\n' })
  const { ws } = begin(repo)
  const wreck = `test -z "$(git status -s --ignored)"; test "$(cat a b)" = "$(printf 'a\\nb')"; pwd
    mkdir empty out out/locked; touch out/locked/x stray; chmod 500 out/locked
    git init -q nested; echo x >a; rm b; git add a stray`
  const [one, two] = [1, 2].map(() => ws.hop('check', ...sh(wreck)).evidence.output)
  t.equal(two, one)
  t.notOk(repo.exists('../repo.hop/trash'))
})

t.test('a named proposal is checked as it was frozen', async (t) => {
  const { repo } = setUp(t)
  const { ws, prompt } = begin(repo)
  const { proposal } = ws.write({ b: 'then\n' }).hop('propose', '--summary', 'x')
  ws.write({ b: 'now\n' })
  const seen = (id) => repo.hop('check', id, '--', 'cat', 'b').evidence.output
  t.same([seen(proposal.id), seen(prompt.id)], ['then\n', 'now\n'])
})

t.test('no command waits for a check, and two checks get two trees', async (t) => {
  const { sandbox, repo } = setUp(t)
  const { ws } = begin(repo)
  const hold = 'pwd >"$HOME/started"; until test -e "$HOME/go"; do sleep 0.05; done; cat b'
  const slow = ws.start('git', ['hop', 'check', '--json', ...sh(hold)])
  t.teardown(() => slow.child.kill())
  const home = sandbox.at(sandbox.env.HOME)
  while (!home.exists('started')) await sleep(20)
  const { evidence } = ws.write({ b: 'edited meanwhile\n' }).hop('check', '--', 'pwd')
  t.not(evidence.output, home.read('started'))
  landed(repo, 'echo 1 >c')
  t.match(repo.hop('gc', '--all').kept, { length: 2 })
  home.write({ go: '' })
  t.equal(JSON.parse((await slow.done).stdout).data.evidence.output, 'b\n')
})

t.test('a check tree whose objects git gc has pruned is replaced', async (t) => {
  const { repo } = setUp(t)
  const { ws } = begin(repo)
  ws.write({ b: 'mine\n' }).hop('propose', '--summary', 'x')
  landed(repo, 'echo theirs >c')
  t.equal(ws.json('hop', 'land', '--', 'false').status, 22)
  repo.sh('git reflog expire --expire=now --all && git gc -q --prune=now')
  landed(repo, 'echo again >c')
  t.equal(ws.hop('land', '--', 'cat', 'b', 'c').evidence.output, 'mine\nagain\n')
})

t.test("called from a Git hook, a check's own repository is not the user's", async (t) => {
  const { repo } = setUp(t)
  const { ws, prompt } = begin(repo)
  ws.write({ b: 'new\n' })
  const own =
    'git init -q own; cd own; git config user.name Other; touch f; git add f; git commit -qm own'
  repo.write({
    '.git/hooks/pre-commit': `#!/bin/sh\ngit hop check ${prompt.id} -- sh -ec '${own}'\nexit 1\n`,
  })
  repo.sh('chmod +x .git/hooks/pre-commit; echo staged >c; git add c')
  const before = [snapshot(repo), repo.read('.git/config')]
  const exported = { GIT_DIR: repo.path('.git'), GIT_WORK_TREE: repo.root }
  t.match(repo.withEnv(exported).run('git', ['commit', '-am', 'x']).stderr, 'the check passed')
  t.same([snapshot(repo), repo.read('.git/config')], before)
})

t.test(
  'prompts, answers and output reach no Git object, and no token reaches hop.db',
  async (t) => {
    const { sandbox, repo } = setUp(t)
    const text = `zebra-crossing-phrase ${TOKEN}`
    const ws = repo.cd(repo.hop('begin', '--session', TOKEN, text).workspace).write({ b: 'new\n' })
    t.equal(
      ws.hop('check', '--', 'echo', text).evidence.output,
      'zebra-crossing-phrase [REDACTED]\n',
    )
    ws.hop(
      'check',
      ...sh(`printf '\\033[1m%s' ${TOKEN.slice(0, 2)}; sleep 0.1; echo '${TOKEN}' | cut -c3-`),
    )
    ws.hop('land', '--summary', `Use ${TOKEN}`, '--', 'echo', text, 'again')
    ws.ok('git', ['hop', 'complete', '--summary', text, '--stdin'], text)
    repo.sh('git init -q --bare ../mirror; git push -q --mirror ../mirror')
    const pushed = sandbox
      .at(`${sandbox.dir}/mirror`)
      .git('cat-file', '--batch-all-objects', '--batch')
    t.match(pushed, 'Use [REDACTED]')
    t.notMatch(pushed, /zebra|ghp_/)
    const stored = fs.readdirSync(repo.path('.git/hop')).filter((name) => name.startsWith('hop.db'))
    const bytes = stored
      .map((name) => fs.readFileSync(repo.path('.git/hop', name), 'latin1'))
      .join()
    t.same([bytes.includes('zebra-crossing-phrase'), bytes.includes(TOKEN.slice(4))], [true, false])
  },
)

t.test('long output keeps its start and end, and no half of a token', async (t) => {
  for (const middle of [0, 30_000, 5_000_000]) {
    const edge = `${'.'.repeat(KEPT_AT_EACH_END - 25)} `
    const text = `first${edge}${TOKEN} ${'-'.repeat(middle)} ${TOKEN} ${edge}last`
    const output = new CappedOutput()
    for (let at = 0; at < text.length; at += 7001) output.add(text.slice(at, at + 7001))
    t.match(
      await output.redacted(),
      /^first\.+ \[REDACTED\]\n\[\d+ characters left out\]\n\[REDACTED\] \.+ last$/,
    )
  }
})
