import { join } from 'node:path'
import t from '../support/tap.js'
import { CheckFailedError, HopProject, UsageError } from '../../src/index.js'
import { assertSettled, setUp } from '../support/landing.js'
import { packageRoot } from '../support/sandbox.js'

t.test('the SDK takes an attempt from its prompt to its end', async (t) => {
  const { repo } = setUp(t)
  const hop = new HopProject({ cwd: repo.root, env: repo.env })
  t.teardown(() => hop.close())
  await t.rejects(hop.begin({ prompt: 'x'.repeat(2 ** 20 + 1) }), UsageError)
  const { workspace, prompt } = await hop.begin({ prompt: 'change b', agent: 'sdk' })
  const [ws, state] = [repo.cd(workspace), prompt.id]
  ws.write({ b: 'good\n' })
  const good = await hop.checkpoint({ state })
  ws.write({ b: 'bad\n' })
  const command = ['grep', 'good', 'b']
  await t.rejects(hop.check({ state, command }), CheckFailedError)
  await hop.restore({ checkpoint: good.state.id })
  let heard = ''
  await hop.check({ state, command, onOutput: (text) => (heard += text) })
  t.equal(heard, 'good\n')

  const rival = await hop.prompt({ from: state, newAttempt: true, prompt: 'otherwise' })
  const { proposal } = await hop.propose({ state, summary: 'Change b' })
  repo.hop('land', proposal.id)
  assertSettled(t, repo)
  await hop.refresh({ state: rival.attempt.id })
  t.equal(repo.cd(rival.workspace).read('b'), 'good\n')
  t.same(await hop.env({ state }), ws.hop('env'))
  t.equal((await hop.complete({ state, summary: 'Done', answer: 'yes' })).workspace, null)
  t.equal((await hop.cancel({ state: rival.prompt.id })).workspace, null)
  t.equal((await hop.gc({ all: true })).removed.length, 3)
})

t.test('the SDK does not keep a process alive', async (t) => {
  const { repo } = setUp(t)
  const script = `
    const { HopProject } = require(${JSON.stringify(join(packageRoot, 'dist/lib/sdk.cjs'))})
    const hop = new HopProject()
    hop.begin({ prompt: 'p' })
      .then(({ prompt }) => hop.check({ state: prompt.id, command: ['true'] }))
      .then(({ evidence }) => console.log(evidence.exitCode))`
  t.same(repo.run('node', ['-e', script]), { status: 0, stdout: '0\n', stderr: '' })
})
