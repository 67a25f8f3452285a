import fs from 'node:fs'
import { connect, createServer } from 'node:net'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import t from 'tap'
import { ask } from '../../src/server/connection.js'
import { encodeFrame, Frame, frameReader } from '../../src/server/protocol.js'
import { FILES, open, stateOf } from '../support/hyperion.js'
import { type Place, Sandbox } from '../support/sandbox.js'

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

function served(t) {
  const sandbox = new Sandbox(t, { server: true })
  const repo = sandbox.repo(FILES)
  repo.hyperion('checkpoint')
  return { sandbox, repo, server: serverOf(repo) }
}

const serverOf = (repo: Place) => repo.hyperion('server', 'status')

async function leaves({ socket }) {
  for (let waited = 0; waited < 20_000 && fs.existsSync(socket); waited += 50) await sleep(50)
  return !fs.existsSync(socket)
}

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

t.test('a client of another build makes the server leave, and the next starts one', async (t) => {
  const { repo, server } = served(t)
  // This test runs from source, which is not the build.
  const address = { stem: server.socket.replace(/\.sock$/, ''), commonDir: repo.path('.git') }
  t.same(await ask(address, { kind: 'forget', root: repo.root }), { outcome: 'absent' })
  t.ok(await leaves(server))
  repo.hyperion('status')
  t.not(serverOf(repo).pid ?? server.pid, server.pid)
})

t.test('the server leaves when it is told to, or when its repository is gone', async (t) => {
  const { repo, server } = served(t)
  t.equal(repo.git('hyperion', 'server', 'stop'), 'stopped')
  t.same(serverOf(repo), { running: false })
  repo.hyperion('status')
  t.ok(fs.existsSync(server.socket))
  fs.rmSync(repo.root, { recursive: true })
  t.ok(await leaves(server))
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
      'git hop accept --summary Edit 2>/dev/null; git -C ../../.. switch main; cat ../../../a',
      'git hop cancel',
    ]
    const told = story.map((script) => JSON.stringify(workspace.run('sh', ['-c', script])))
    t.equal(serverOf(repo).running, server)
    return told.map((text) => text.replace(/\b[A-Z]+_[0-9a-f]+/g, 'ID'))
  })
  t.strictSame(on, off)
  t.match(on[4], 'edited')
})

t.test('the server makes only a landing that starts nothing, with the same result', async (t) => {
  const sandbox = new Sandbox(t, { server: true })
  const repo = sandbox.repo(FILES)
  // Each git notes who started it.
  const git = repo.sh('command -v git')
  repo.write({ '../shim/git': `#!/bin/sh\necho "$PPID $*" >>~/calls\nexec ${git} "$@"\n` })
  repo.sh('chmod +x ../shim/git')
  let count = 0
  const isServed = (before: string, land = 'land') => {
    const workspace = repo.cd(repo.hop('begin', 'task').workspace).write({ [`new${++count}`]: '' })
    workspace.sh(
      `${before}; PATH=${sandbox.dir}/shim:$PATH git-hop ${land.replace('land', '$& --summary S')}`,
    )
    t.equal(repo.git('status', '--porcelain') + repo.git('ls-files', `new${count}`), `new${count}`)
    const lander = repo.sh('grep commit-tree ~/calls | tail -n 1').split(' ')[0]
    return Number(lander) === serverOf(repo).pid
  }
  t.ok(isServed(':'), 'no check')
  t.ok(isServed('git hop check -- true', 'land -- true'), 'a check that has passed')
  t.notOk(isServed(':', 'land -- true'), 'a check to run')
  t.notOk(isServed('umask 077'), 'another umask')
  t.equal(fs.statSync(repo.path(`new${count}`)).mode & 0o777, 0o600)
  repo.git('config', 'filter.x.clean', 'cat')
  t.ok(isServed(':'), 'a filter that no file has')
  t.notOk(isServed('echo "c filter=x" >src/.gitattributes'), 'a filter that it brings')
  t.notOk(isServed('rm src/.gitattributes'), 'a filter that is in use')
  repo.write({ '.git/hooks/pre-commit': '#!/bin/sh\n' }).sh('chmod +x .git/hooks/pre-commit')
  t.notOk(isServed(':'), 'a hook')
  repo.sh('rm .git/hooks/pre-commit; git init -q --bare ../remote; git push -qu ../remote main')
  t.notOk(isServed(':'), 'an upstream')
})

for (const [status, command] of Object.entries({
  completed: ['complete', '--summary', 'done'],
  cancelled: ['cancel'],
})) {
  t.test(`${command[0]} is not run again when the server's answer is lost`, async (t) => {
    const { repo, server } = served(t)
    const { workspace, attempt } = repo.hop('begin', 'work')
    fs.renameSync(server.socket, `${server.socket}2`)
    const withoutAnswers = createServer((client) => {
      const read = frameReader((type) => type === Frame.started && client.write(encodeFrame(type)))
      const real = client.pipe(connect(`${server.socket}2`))
      real.on('data', read).on('close', () => client.end())
    }).listen(server.socket)
    const { stdout } = await repo.cd(workspace).start('git-hop', ['--json', ...command]).done
    withoutAnswers.close()
    t.equal(JSON.parse(stdout).error.code, 'server_lost')
    const again = repo.withEnv({ HOP_SERVER: 'off' }).hop(...command, attempt.id)
    t.equal(again.attempt.status, status)
  })
}
