// Callers that go away, servers that do not answer, and readers that do not read.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import t from '../support/tap.js'
import { ConnectedCaller } from '../../src/server/caller.js'
import { stopIfCancelled, withScope } from '../../src/system/command-scope.js'
import { tryLock } from '../../src/system/lock.js'
import { hasEnded } from '../../src/system/process-state.js'
import { FILES } from '../support/hyperion.js'
import { type Place, Sandbox } from '../support/sandbox.js'
import { served, serverOf } from '../support/server.js'
import { until } from '../support/until.js'

const skip = process.platform !== 'linux' && 'needs /proc'

/** Starts a command while this process holds Hyperion's lock, and returns once it says so. */
async function behindLock(t, repo: Place, ...args: string[]) {
  let lock
  await until(() => (lock = tryLock(repo.path('.git/hyperion/lock'))))
  t.teardown(lock.release)
  const { child, done } = repo.start('git-hyperion', args)
  let said = ''
  child.stderr.on('data', (data) => (said += data))
  await until(() => said.includes(`/hyperion/lock', held by process ${process.pid}\n`))
  return { child, done, release: lock.release }
}

/** Lets the server deal with all that it has been sent, and end. */
async function drain(repo: Place, pid: number) {
  process.kill(pid, 'SIGCONT')
  repo.hyperion('list')
  process.kill(pid, 'SIGTERM')
  await until(() => hasEnded(pid))
}

for (const HOP_SERVER of ['off', 'on']) {
  t.test(`a wait names its lock and the holder (server ${HOP_SERVER})`, async (t) => {
    const repo = served(t).repo.withEnv({ HOP_SERVER })
    const { done, release } = await behindLock(t, repo, 'checkpoint', '--json')
    release()
    t.match(JSON.parse((await done).stdout), { ok: true })
  })
}

t.test('a rollback that is interrupted while it waits does not run later', async (t) => {
  const { repo, server } = served(t)
  const { child, done, release } = await behindLock(t, repo, 'rollback')
  child.kill('SIGINT')
  await done
  repo.write({ later: 'work' })
  release()
  await drain(repo, server.pid)
  t.ok(repo.exists('later'))
})

t.test('a client that has gone is noticed without a turn of the event loop', async (t) => {
  const path = `${new Sandbox(t).dir}/socket`
  const listener = createServer().listen(path)
  t.teardown(() => void listener.close())
  const client = connect(path)
  const [[socket]] = await Promise.all([once(listener, 'connection'), once(client, 'connect')])
  const { scope } = new ConnectedCaller(socket)
  t.doesNotThrow(() => withScope(scope, stopIfCancelled))
  client.destroy()
  t.throws(() => withScope(scope, stopIfCancelled), { code: 'interrupted' })
})

t.test('without a sign of life, a command runs in its own process, and only there', async (t) => {
  const { repo, server } = served(t)
  process.kill(server.pid, 'SIGSTOP')
  t.same(repo.write({ a: 'bad' }).hyperion('rollback').modified, ['a'])
  repo.write({ later: 'work' })
  const workspace = repo.cd(repo.hop('begin', 'work').workspace).write({ new: '' })
  t.ok(workspace.hop('check', '--', 'test', '-f', 'new').evidence, 'also one that only asks')
  await drain(repo, server.pid)
  t.ok(repo.exists('later'))
})

t.test("a hook is answered without a frozen server, which 'server stop' ends", async (t) => {
  const { repo, server } = served(t)
  process.kill(server.pid, 'SIGSTOP')
  const payload = { hook_event_name: 'UserPromptSubmit', session_id: 's', cwd: repo.root }
  t.equal(repo.ok('git-hyperion', ['hook', '--agent', 'claude'], JSON.stringify(payload)), '')
  t.match(repo.hyperion('list').checkpoints[0], { origin: 'turn-start' })
  t.equal(repo.git('hyperion', 'server', 'status'), `running: process ${server.pid}, not answering`)
  t.equal(repo.git('hyperion', 'server', 'stop'), 'stopped')
  t.ok(hasEnded(server.pid))
})

t.test("'server stop' ends a busy server, and no process that only has its id", async (t) => {
  const { repo, server } = served(t)
  const { done, release } = await behindLock(t, repo, 'rollback', '--json')
  repo.hyperion('server', 'stop')
  t.ok(hasEnded(server.pid))
  t.equal(JSON.parse((await done).stdout).error.code, 'server_lost')
  release()

  const bystander = spawn('sleep', ['100'])
  t.teardown(() => bystander.kill())
  repo.sh(`echo ${bystander.pid} >'${server.socket.replace(/sock$/, 'pid')}'`)
  t.equal(repo.git('hyperion', 'server', 'stop'), 'not running')
  t.notOk(hasEnded(bystander.pid))
})

for (const signal of ['SIGKILL', 'SIGSTOP'] as const) {
  t.test(`after ${signal} to the server, only a reading command goes on`, { skip }, async (t) => {
    for (const [command, answer] of Object.entries({
      status: { data: { modified: ['a'] } },
      rollback: { error: { code: 'server_lost' } },
    })) {
      const { repo, server } = served(t)
      const { done, release } = await behindLock(t, repo.write({ a: 'edit' }), command, '--json')
      process.kill(server.pid, signal)
      release()
      t.match(JSON.parse((await done).stdout), answer)
      if (signal === 'SIGSTOP') await drain(repo, server.pid)
      t.equal(repo.read('a'), 'edit')
    }
  })
}

t.test('a patch that waits for its reader holds no lock', async (t) => {
  const { repo } = served(t)
  const [{ checkpointId }] = repo.hyperion('list').checkpoints
  repo.write({ a: 'line\n'.repeat(500_000) })
  const promoting = spawn('git-hyperion', ['promote', '--patch'], { cwd: repo.root, env: repo.env })
  await once(promoting.stdout, 'readable')
  repo.hyperion('checkpoint')
  promoting.stdout.resume()
  t.same(await once(promoting, 'exit'), [0, null])
  t.match(repo.hyperion('list').checkpoints, [
    { status: 'active' },
    { checkpointId, status: 'promoted' },
  ])
  t.ok(serverOf(repo).running)
})

t.test("a check's output that waits for its reader holds no landing up", async (t) => {
  const repo = new Sandbox(t).repo(FILES)
  const { workspace } = repo.hop('begin', 'work')
  repo.cd(workspace).write({ new: '' })
  const args = ['land', '--summary', 'Add', '--', 'seq', '300000']
  const landing = spawn('git-hop', args, { cwd: workspace, env: repo.env })
  await until(() => repo.exists('new'))
  const said = (await landing.stderr.toArray()).join('')
  t.ok(said.includes(Array.from({ length: 300_000 }, (_, n) => n + 1).join('\n')), 'all of it')
  t.match(said.slice(-300), /300000\n.*landed/s)
})
