import { once } from 'node:events'
import t from '../support/tap.js'
import { FILES } from '../support/hyperion.js'
import { Sandbox } from '../support/sandbox.js'

const WITH_ID = ['status', 'rollback', 'diff', 'patch', 'promote', 'discard', 'rehydrate']
const ALL = [
  ...WITH_ID.map((name) => [name, 'ckpt_unknown']),
  ...['checkpoint', 'redo', 'list', 'recover', 'gc', 'doctor'].map((name) => [name]),
  ['run', '--', 'touch', 'ran'],
]
const CONTENTS = 'find . | sort; find . -type f | sort | xargs -r cksum'

for (const [where, setUp, commands, message] of [
  ['outside a repository', 'true', ALL, /not in a Git working tree/],
  ['before any checkpoint', 'git init -q', ALL.slice(0, 7), /there is no checkpoint/],
  ['with an unknown id', 'git init -q; git hyperion snapshot', ALL.slice(0, 7), /'ckpt_unknown'/],
] as const) {
  t.test(`${where}, each command gives one error and writes nothing`, async (t) => {
    const sandbox = new Sandbox(t, { env: { GIT_CEILING_DIRECTORIES: '/' } })
    const place = sandbox.at(`${sandbox.dir}/place`).write({ a: 'a' })
    place.sh(setUp)
    const before = place.sh(CONTENTS)
    for (const args of commands) {
      const { status, stdout, stderr } = place.run('git-hyperion', args)
      t.same([status, stdout, stderr.trim().split('\n').length], [1, '', 2], args[0])
      t.match(stderr, message)
    }
    t.equal(place.sh(CONTENTS), before)
  })
}

t.test('results go to stdout, and all else to stderr', async (t) => {
  const repo = new Sandbox(t).repo(FILES)
  const id = repo.git('hyperion', 'checkpoint', '-m', 'label')
  repo.sh(`rm b; echo z | tee a "$(printf 'x\\033y')"`)
  t.match(repo.git('hyperion', 'status', 'label'), /^created +x\\\w+y\nmodified +a\ndeleted +b$/)
  t.hasStrict(repo.hyperion('status'), { created: ['x\x1by'], modified: ['a'], deleted: ['b'] })
  t.match(repo.run('git', ['hyperion', 'rollback']), {
    stdout: /^removed .*\nrestored +a\nrecreated b\n$/,
    stderr: `rolled back to ${id}`,
  })
})

t.test('run keeps a success, undoes a failure, and exits as the command did', async (t) => {
  const repo = new Sandbox(t).repo(FILES)
  const run = (...argv: string[]) => repo.run('git', ['hyperion', 'run', '--', ...argv], 'input')
  const own = repo.hyperion('checkpoint').checkpointId
  t.match(run('sh', '-c', 'tee a'), { status: 0, stdout: /^input$/ })
  t.equal(run('sh', '-c', 'rm a; touch new; exit 7').status, 7)
  t.same([repo.read('a'), repo.exists('new')], ['input', false])
  t.equal(run('no-such-command').status, 127)
  t.equal(repo.hyperion('status').checkpointId, own, 'the default is still the one asked for')
  t.equal(repo.json('hyperion', 'run', '--timeout', 'soon', '--', 'true').status, 2)
})

const WRITER =
  '(trap "sleep 0.2; echo late > a; exit" TERM INT; echo z > a; echo ready; while :; do sleep 0.05; done) & wait'

t.test('after a time-out, run rolls back once the whole group has ended', async (t) => {
  const repo = new Sandbox(t).repo(FILES)
  const { status, data } = repo.json('hyperion', 'run', '--timeout', '1s', '--', 'sh', '-c', WRITER)
  t.same([status, data.timedOut, repo.read('a')], [124, true, 'a\n'])
  repo.hyperion('redo')
  t.equal(repo.read('a'), 'late\n')
})

t.test('Ctrl-C ends the command, and rolls back', async (t) => {
  const repo = new Sandbox(t).repo(FILES)
  const { child, done } = repo.start('git-hyperion', ['run', '--', 'sh', '-c', WRITER])
  await once(child.stdout, 'data')
  child.kill('SIGINT')
  t.same([(await done).status, repo.read('a')], [130, 'a\n'])
})

t.test('so does a signal that comes as the command starts', async (t) => {
  const repo = new Sandbox(t).repo(FILES)
  for (const [signal, status] of [
    ['INT', 130],
    ['TERM', 143],
    ['HUP', 129],
  ]) {
    const script = `echo bad >a; kill -${signal} $PPID; exec sleep 5`
    const ran = repo.run('git-hyperion', ['run', '--', 'sh', '-c', script])
    t.same([ran.status, repo.read('a')], [status, 'a\n'], `SIG${signal}`)
  }
})

t.test('a rollback that removes the current directory says so', async (t) => {
  const repo = new Sandbox(t).repo(FILES)
  repo.sh('git hyperion checkpoint; mkdir new')
  const { status, stderr } = repo.cd('new').run('git', ['hyperion', 'rollback'])
  t.same([status, repo.exists('new')], [0, false])
  t.match(stderr, 'the current directory is gone')
})
