import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import t from '../support/tap.js'
import { hasEnded } from '../../src/system/process-state.js'
import { Sandbox } from '../support/sandbox.js'
import { until } from '../support/until.js'

async function connect(t, repo, tool) {
  const client = new Client({ name: 'test', version: '1' })
  client.onerror = (error) => t.fail(`the protocol broke: ${error}`)
  const options = { command: 'git', args: [tool, 'mcp'], cwd: repo.root, env: repo.env }
  await client.connect(new StdioClientTransport(options))
  t.teardown(() => client.close())
  const call = async (name, values = {}, options?) => {
    const result = await client.callTool({ name, arguments: values }, undefined, options)
    return { ...result.structuredContent, isError: result.isError, text: result.content[0].text }
  }
  return { client, call }
}

for (const server of [false, true]) {
  t.test(
    `the official client drives a rollback, ${server ? 'with' : 'without'} the server`,
    async (t) => {
      const repo = new Sandbox(t, { server }).repo({ 'src/a.txt': 'a\n', 'b.txt': 'b\n' })
      const { call } = await connect(t, repo, 'hyperion')
      const before = repo.picture()
      const { checkpointId: id } = (await call('checkpoint')).data
      repo.sh('echo changed > src/a.txt; rm b.txt; touch junk')
      t.match((await call('status')).data, {
        created: ['junk'],
        modified: ['src/a.txt'],
        deleted: ['b.txt'],
      })
      for (const name of ['diff', 'patch']) t.match((await call(name, { id })).text, '+changed')

      await call('rollback', { id, paths: ['a.txt'], cwd: 'src' })
      t.same([repo.read('src/a.txt'), repo.exists('junk')], ['a\n', true])
      t.match(await call('rollback', { id }), { ok: true, isError: false })
      t.same(repo.picture(), before)
      t.match(await call('rollback', { id: 'nothing' }), { isError: true, error: { next: String } })
      t.match(await call('rollback', { dryRun: true }), { isError: true, text: 'dryRun' })
    },
  )
}

t.test(
  'the official client drives a whole landing, whatever the check prints or reads',
  async (t) => {
    const repo = new Sandbox(t).repo({ 'a.txt': 'a\n' })
    const { client, call } = await connect(t, repo, 'hop')
    const { tools } = await client.listTools()
    const names = tools.map(({ name }) => name)
    t.same(
      names.filter((name) => ['land', 'push', 'capture', 'mcp'].includes(name)),
      ['land'],
    )
    t.notOk('verify' in tools.find(({ name }) => name === 'land').inputSchema.properties)

    const { workspace: cwd } = (await call('begin', { prompt: '- change a', agent: 'mcp' })).data
    repo.cd(cwd).write({ 'a.txt': 'landed\n' })
    const noisy = 'cat; echo {not json; echo {nor this >&2; grep landed a.txt'
    let heartbeats = 0
    const slow = { cwd, command: ['sh', '-c', `${noisy}; sleep 2.2; exit 3`] }
    t.match(await call('check', slow, { onprogress: () => heartbeats++ }), {
      isError: true,
      text: 'not json',
    })
    t.ok(heartbeats > 0)

    const command = ['sh', '-c', noisy]
    t.match(await call('check', { cwd, command }), { ok: true })
    t.match(await call('propose', { cwd, summary: 'Change a' }), { ok: true })
    t.match(await call('land', { cwd, command, recheck: true }), { data: { state: { id: /^A_/ } } })
    t.match(await call('complete', { cwd, summary: 'Done' }), { ok: true })
    t.same([repo.read('a.txt'), repo.git('status', '--porcelain')], ['landed\n', ''])
    t.equal(repo.git('rev-parse', 'HEAD'), repo.git('rev-parse', 'refs/hop/accepted'))
  },
)

t.test('a cancelled landing ends its check, and lands nothing', async (t) => {
  const repo = new Sandbox(t).repo({ 'a.txt': 'a\n' })
  const { call } = await connect(t, repo, 'hop')
  const { workspace: cwd } = (await call('begin', { prompt: 'work' })).data
  repo.cd(cwd).write({ new: '' })
  const cancel = new AbortController()
  const command = [
    'sh',
    '-c',
    'trap "exit 0" TERM; echo $$ >~/new; mv ~/new ~/pid; sleep 100 & wait',
  ]
  const landing = call('land', { cwd, summary: 'Add', command }, { signal: cancel.signal })
  await until(() => repo.exists('../home/pid'))
  cancel.abort()
  await t.rejects(landing)
  await until(() => hasEnded(Number(repo.read('../home/pid'))))
  // This landing waits for the cancelled one to let go.
  const other = repo.cd(repo.hop('begin', 'other').workspace).write({ other: '' })
  other.hop('land', '--summary', 'Other')
  t.same([repo.exists('new'), repo.exists('other')], [false, true])
})

t.test('a call that is under way when the client leaves is finished and answered', async (t) => {
  const repo = new Sandbox(t).repo({ 'a.txt': 'a' })
  const request = {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'checkpoint', arguments: {} },
  }
  const answer = repo.ok('git', ['hyperion', 'mcp'], `${JSON.stringify(request)}\n`)
  t.match(JSON.parse(answer).result.structuredContent.data.checkpointId, /^ckpt_/)
})
