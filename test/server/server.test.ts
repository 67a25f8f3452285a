import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { connect, createServer } from 'node:net'
import { getPriority } from 'node:os'
import { dirname } from 'node:path'
import t from '../support/tap.js'
import { serverAddress } from '../../src/server/address.js'
import { ask } from '../../src/server/connection.js'
import { encodeFrame, Frame, frameReader } from '../../src/server/protocol.js'
import { hasEnded } from '../../src/system/process-state.js'
import { FILES, open, stateOf } from '../support/hyperion.js'
import { Sandbox } from '../support/sandbox.js'
import { served, serverOf } from '../support/server.js'
import { until } from '../support/until.js'

const STORY = [
  'echo wip >> a; git add a; echo note > note; git hyperion checkpoint -m start',
  'sed -i s/a/z/ a; mv src lib; rm note; chmod +x b; git add -A; git hyperion status',
  'cd lib; git hyperion rollback -- c',
  'git hyperion patch',
  'git hyperion rollback start --json',
  'echo again > src/c; git hyperion redo',
  'git hyperion diff --stat; git hyperion rollback unknown',
  'git commit -qm moved; git hyperion rollback --files-only',
  'git hyperion promote --patch; git hyperion rollback start',
]

t.test('results are the same with the server, without it, and when it is killed', async (t) => {
  const [off, on, killed] = ['off', 'on', 'killed'].map((mode) => {
    const sandbox = new Sandbox(t, { server: mode !== 'off' })
    const repo = sandbox.repo(FILES)
    const told = STORY.map((script) => {
      if (mode === 'killed') sandbox.killServers()
      const ran = JSON.stringify(repo.run('sh', ['-c', script]))
      return [ran.replace(/ckpt_\w+/g, 'ID'), stateOf(repo)]
    })
    t.equal(serverOf(repo).running, mode !== 'off')
    return told
  })
  t.strictSame(on, off)
  t.strictSame(killed, off)
})

t.test('the server, another process and the SDK work on one repository at once', async (t) => {
  const { repo } = served(t)
  const workspace = open(t, repo)
  const id = await workspace.snapshot()
  repo.write({ a: 'edited' }).hyperion('rollback', id)
  repo.withEnv({ HOP_SERVER: 'off' }).hyperion('redo')
  t.same(repo.hyperion('status').modified, ['a'])
  t.same((await workspace.rollback(id)).modified, ['a'])
  t.same(repo.hyperion('status').modified, [])
})

t.test("each request has its caller's configuration", async (t) => {
  const { repo, server } = served(t)
  repo.write({ note: 'note' })
  const unprotected = (...options: string[]) =>
    JSON.parse(repo.git(...options, 'hyperion', 'checkpoint', '--json')).data.unprotected
  t.same(unprotected('-c', 'hyperion.maxFileSize=3'), ['note'])
  t.same(unprotected(), [])
  repo.git('config', '--global', 'hyperion.maxFileSize', '3')
  t.same(unprotected(), ['note'])
  t.equal(serverOf(repo).pid, server.pid)
  t.equal(fs.statSync(dirname(server.socket)).mode & 0o777, 0o700)
})

t.test('a client of another build is declined, and the server stays', async (t) => {
  const { repo, server } = served(t)
  // This test runs from source, which is not the build.
  const address = serverAddress(repo.root, repo.env)
  t.same(await ask(address, { kind: 'forget', root: repo.root }), { outcome: 'declined' })
  t.equal(serverOf(repo).pid, server.pid)
})

const OTHER_NODE = process.env.HOP_TEST_OTHER_NODE
const needsOtherNode = { skip: !OTHER_NODE && 'needs a Node of another major version' }

t.test('another Node works on the same stores, with its own server', needsOtherNode, async (t) => {
  const { repo, server } = served(t)
  const other = repo.withEnv({ PATH: `${dirname(OTHER_NODE)}:${repo.env.PATH}` })
  t.not(other.sh('node -v'), process.version)
  const before = repo.picture()
  other.sh('rm a; git hyperion rollback')
  t.strictSame(repo.picture(), before)
  t.not(serverOf(other).pid, server.pid)
  other.sh('cd "$(git hop begin "a task")"; echo 1 > x; git hop propose --summary Add > /dev/null')
  t.match(repo.git('hop', 'export'), 'a task')
  t.equal(serverOf(repo).pid, server.pid)
})

t.test('a server leaves when its repository is replaced', async (t) => {
  const { repo, server } = served(t)
  repo.sh('git clone -q . ../new; cd ..; rm -rf repo; mv new repo')
  repo.sh('git hyperion checkpoint; rm a; git hyperion rollback')
  t.ok(repo.exists('a'))
  await until(() => hasEnded(server.pid))
  t.not(serverOf(repo).pid, server.pid)
})

t.test('callers with another umask get a server of their own', async (t) => {
  const { repo, server } = served(t)
  const other = 'umask 077; git hyperion checkpoint >/dev/null; git hyperion server status --json'
  const { pid } = JSON.parse(repo.sh(other)).data
  t.ok(pid && pid !== server.pid)
  t.equal(serverOf(repo).pid, server.pid)
  repo.hyperion('server', 'stop')
  t.same([hasEnded(pid), hasEnded(server.pid)], [true, true], "'server stop' ends both")
})

t.test("times are given in the caller's time zone", async (t) => {
  const { repo } = served(t)
  for (const TZ of ['Asia/Tokyo', 'America/Lima']) {
    const list = (env = {}) => repo.withEnv({ TZ, ...env }).git('hyperion', 'list')
    t.equal(list(), list({ HOP_SERVER: 'off' }))
  }
})

t.test('a server that was started at a low priority, as by upkeep, is replaced', async (t) => {
  const repo = new Sandbox(t, { server: true }).repo(FILES)
  const priorityAfter = (command: string) => {
    repo.sh(command)
    const { pid } = serverOf(repo)
    return pid && getPriority(pid)
  }
  await until(() => priorityAfter('nice -n 40 git hyperion checkpoint') > getPriority())
  await until(() => priorityAfter('git hyperion status') === getPriority())
  const { pid } = serverOf(repo)
  repo.sh('nice -n 40 git hyperion status')
  t.equal(serverOf(repo).pid, pid, 'a caller of a lower priority is served')
})

const READ_ONLY = 'mount --bind "$PWD" "$PWD"; mount -o remount,bind,ro "$PWD"; cd "$PWD"'
for (const [name, [sandbox, setUp]] of Object.entries({
  'a read-only mount': ['unshare -m', READ_ONLY],
  no_new_privs: ['setpriv --no-new-privs', ':'],
})) {
  const skip = spawnSync('sh', ['-c', `${sandbox} true`]).status !== 0 && `needs '${sandbox}'`
  t.test(
    `a server under ${name} serves only its sandbox, and ends with it`,
    { skip },
    async (t) => {
      const repo = new Sandbox(t, { server: true }).repo(FILES)
      repo.withEnv({ HOP_SERVER: 'off' }).hyperion('checkpoint')
      const script = `${setUp}; git hyperion status >&2; git hyperion server status --json; :`
      const { pid } = JSON.parse(repo.sh(`${sandbox} sh -c '${script}'`)).data
      t.type(pid, 'number')
      t.same(repo.write({ a: 'bad' }).hyperion('rollback').modified, ['a'])
      t.not(serverOf(repo).pid, pid)
      await until(() => hasEnded(pid))
    },
  )
}

t.test('the server does not count as a user of a workspace', async (t) => {
  const repo = new Sandbox(t, { server: true }).repo(FILES)
  const { workspace, attempt } = repo.hop('begin', 'work')
  repo.cd(workspace).write({ a: 'edited' }).hyperion('checkpoint')
  t.match(repo.hop('gc', '--all'), { parked: [attempt.id] })
})

t.test("the user's programs are started by the caller, also for a served command", async (t) => {
  const { repo, server } = served(t)
  const ancestors = 'p=$$; while [ $p -gt 1 ]; do echo $p; p=$(ps -o ppid= -p $p); done >>~/pids'
  repo.write({ '../filter': `${ancestors}; tr a-z A-Z`, '.git/info/attributes': 'new filter=up' })
  const workspace = repo.cd(repo.hop('begin', 'work').workspace).write({ new: 'text' })
  repo.git('config', 'filter.up.clean', `sh '${repo.path('../filter')}'`)
  t.equal(repo.git('show', `${workspace.hop('checkpoint').state.commit}:new`), 'TEXT')
  const pids = repo.read('../home/pids').split('\n').map(Number)
  t.same([pids.includes(process.pid), pids.includes(server.pid)], [true, false])
})

t.test('the upkeep process is started by the caller, also for a served command', async (t) => {
  const { repo, server } = served(t)
  repo.cd(repo.hop('begin', 'first').workspace).hop('cancel')
  repo.git('config', 'hop.spare', 'true')
  // A limit is inherited from the starting process, and is not part of what the server is sent.
  repo.write({ '../note.cjs': `require('child_process').execSync('ulimit -t >>~/limits')` })
  repo.sh(`ulimit -t 9999; NODE_OPTIONS='-r ${repo.path('../note.cjs')}' git-hop begin second`)
  const limits = () => repo.read('../home/limits').trim().split('\n')
  await until(() => limits().length === 2)
  t.same(limits(), ['9999', '9999'], 'the client, and the upkeep process')
  t.equal(serverOf(repo).pid, server.pid)
})

t.test("'run' outlives the server, and passes on the error of a step", async (t) => {
  const { repo, server } = served(t)
  const before = repo.picture()
  const script = `echo bad >a; kill -9 ${server.pid}; sleep .2; exit 3`
  t.match(repo.json('hyperion', 'run', '--', 'sh', '-c', script), { status: 3, ok: true })
  t.same(repo.picture(), before)
  const commits = 'echo bad >a; git commit -qam Bad; false'
  t.match(repo.json('hyperion', 'run', '--', 'sh', '-c', commits), {
    status: 23,
    error: { code: 'head_moved' },
  })
})

t.test('the server leaves when it is told to, or when its repository is gone', async (t) => {
  const { repo, server } = served(t)
  t.equal(repo.git('hyperion', 'server', 'stop'), 'stopped')
  t.same(serverOf(repo), { running: false })
  repo.hyperion('status')
  t.ok(fs.existsSync(server.socket))
  fs.rmSync(repo.root, { recursive: true })
  await until(() => !fs.existsSync(server.socket))
})

t.test('where the socket would not be private, commands run without a server', async (t) => {
  const sandbox = new Sandbox(t, { server: true })
  const repo = sandbox.repo(FILES)
  repo.sh('mkdir -m 777 "$XDG_RUNTIME_DIR/git-hop-$(id -u)"')
  repo.sh('git hyperion checkpoint; rm a; git hyperion rollback')
  t.same([repo.exists('a'), serverOf(repo).running], [true, false])
})

t.test("Hop's short commands answer the same from the server", async (t) => {
  const [off, on] = [false, true].map((server) => {
    const repo = new Sandbox(t, { server }).repo(FILES)
    repo.hop('hooks', 'install')
    const workspace = repo.cd(repo.hop('begin', 'first').workspace).write({ a: 'edited\n' })
    const story = [
      'git hop prompt second >/dev/null',
      'git hop diff',
      'git hop compare',
      'git hop state | grep -v -e made -e commit',
      `git hop accept --summary Edit 2>/dev/null; cd '${repo.root}'; git switch main; cat a`,
      'git hop cancel',
    ]
    const told = story.map((script) => JSON.stringify(workspace.run('sh', ['-c', script])))
    t.equal(serverOf(repo).running, server)
    return told.map((text) => text.replace(/\b[A-Z]+_[0-9a-f]+/g, 'ID'))
  })
  t.strictSame(on, off)
  t.match(on[4], 'edited')
})

t.test(
  'the server makes only a landing that waits for nothing, with the same result',
  async (t) => {
    const sandbox = new Sandbox(t, { server: true })
    const repo = sandbox.repo(FILES)
    // Each git notes who started it.
    const git = repo.sh('command -v git')
    repo.write({ '../shim/git': `#!/bin/sh\necho "$PPID $*" >>~/calls\nexec ${git} "$@"\n` })
    repo.sh('chmod +x ../shim/git')
    let count = 0
    const isServed = (before: string, land = 'land') => {
      const workspace = repo
        .cd(repo.hop('begin', 'task').workspace)
        .write({ [`new${++count}`]: '' })
      workspace.sh(
        `${before}; PATH=${sandbox.dir}/shim:$PATH git-hop ${land.replace('land', '$& --summary S')}`,
      )
      t.equal(
        repo.git('status', '--porcelain') + repo.git('ls-files', `new${count}`),
        `new${count}`,
      )
      const lander = repo.sh('grep commit-tree ~/calls | tail -n 1').split(' ')[0]
      return Number(lander) === serverOf(repo).pid
    }
    t.ok(isServed(':'), 'no check')
    t.ok(isServed('git hop check -- true', 'land -- true'), 'a check that has passed')
    t.notOk(isServed(':', 'land -- true'), 'a check to run')
    t.notOk(isServed('umask 077'), 'another umask has another server')
    t.equal(fs.statSync(repo.path(`new${count}`)).mode & 0o777, 0o600)
    repo.git('config', 'filter.x.clean', 'cat')
    t.ok(isServed('echo "* filter=x" >.gitattributes'), 'a filter, which the client runs')
    repo.write({ '.git/hooks/pre-commit': '#!/bin/sh\n' }).sh('chmod +x .git/hooks/pre-commit')
    t.notOk(isServed(':'), 'a hook')
    repo.sh('rm .git/hooks/pre-commit; git init -q --bare ../remote; git push -qu ../remote main')
    t.notOk(isServed(':'), 'an upstream')
  },
)

/** From now on, a client hears all that the server says but the result, as if it died just then. */
function loseResults(t, socket: string) {
  fs.renameSync(socket, `${socket}2`)
  const relay = createServer((client) => {
    const read = frameReader(
      (type, payload) => type !== Frame.result && client.write(encodeFrame(type, payload)),
    )
    const real = client.pipe(connect(`${socket}2`))
    real.on('data', read).on('close', () => client.end())
  }).listen(socket)
  t.teardown(() => void relay.close())
}

for (const [status, command] of Object.entries({
  completed: ['complete', '--summary', 'done'],
  cancelled: ['cancel'],
})) {
  t.test(`${command[0]} is not run again when the server's answer is lost`, async (t) => {
    const { repo, server } = served(t)
    const { workspace, attempt } = repo.hop('begin', 'work')
    loseResults(t, server.socket)
    const { stdout } = await repo.cd(workspace).start('git-hop', ['--json', ...command]).done
    t.equal(JSON.parse(stdout).error.code, 'server_lost')
    const again = repo.withEnv({ HOP_SERVER: 'off' }).hop(...command, attempt.id)
    t.equal(again.attempt.status, status)
  })
}

t.test("a view answers once when the server's answer is lost", async (t) => {
  const { repo, server } = served(t)
  loseResults(t, server.socket)
  repo.write({ a: 'edit' })
  for (const args of [['diff'], ['diff', '--json']]) {
    const { status, stdout } = await repo.start('git-hyperion', args).done
    t.equal(status, 0)
    t.equal(stdout, repo.withEnv({ HOP_SERVER: 'off' }).run('git-hyperion', args).stdout)
  }
})
