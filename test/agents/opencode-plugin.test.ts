// The order in which the plugin reports opencode's events. `npm run test:agents` runs it in opencode.
import fs from 'node:fs'
import t from '../support/tap.js'
import { packageRoot, Sandbox } from '../support/sandbox.js'

/** The plugin, calling `script` in place of the hook. */
async function load(t, script: string) {
  const sandbox = new Sandbox(t)
  const place = sandbox.at(sandbox.dir)
  const command = JSON.stringify(['sh', '-c', script, place.path('log')])
  const text = fs.readFileSync(`${packageRoot}/hooks/opencode-plugin.js`, 'utf8')
  place.write({ 'plugin.mjs': text.replace(/(?<=const COMMAND = ).*/, () => command) })
  const toasts = []
  const client = {
    session: { get: async ({ path }) => ({ data: { parentID: { child: 'top' }[path.id] } }) },
    tui: { showToast: async ({ body }) => toasts.push(body.message) },
  }
  const plugin = await import(place.path('plugin.mjs'))
  const hooks = await plugin.GitHyperion({ client, directory: place.root })
  const say = async (id, sessionID = 'top') => {
    const parts = [{ id: 'prt_1', type: 'text', text: id }]
    await hooks['chat.message']({ sessionID }, { message: { id }, parts })
    return parts
  }
  const emit = (type, properties: object = { sessionID: 'top' }) =>
    void hooks.event({ event: { type, properties } })
  return { place, hooks, toasts, say, emit }
}

t.test('a turn holds its subagents and later messages, and ends after its tools', async (t) => {
  const { place, hooks, say, emit } = await load(t, '{ cat; echo; } >> "$0"')
  const call = (tool, sessionID = 'top') => ({ tool, sessionID, callID: tool, args: {} })
  await say('first')
  await say('typed meanwhile')
  await say('to a subagent', 'child')
  for (const each of [call('read'), call('edit', 'child'), call('bash')])
    await hooks['tool.execute.before'](each, each)
  emit('message.part.updated', { part: { ...call('edit', 'child'), state: { status: 'error' } } })
  emit('session.error')
  emit('session.idle')
  await hooks['tool.execute.after'](call('bash'))
  await say('second')
  emit('session.idle')
  await hooks.dispose()
  const sent = place.read('log').trim().split('\n')
  t.same(
    sent
      .map((line) => JSON.parse(line))
      .map((each) => [each.hook_event_name, each.prompt_id, each.tool_name, each.agent_id])
      .map((fields) => fields.join(' ').trim()),
    [
      'UserPromptSubmit first',
      'UserPromptSubmit first',
      'PreToolUse first edit child',
      'PreToolUse first bash',
      'PostToolUseFailure first edit child',
      'PostToolUse first bash',
      'Interrupt first',
      'UserPromptSubmit second',
      'Stop second',
    ],
  )
})

t.test('a hook that fails blocks nothing, and the user is told once for the turn', async (t) => {
  const { hooks, toasts, say } = await load(t, 'exit 127')
  t.equal((await say('prompt')).length, 1)
  await hooks['tool.execute.before']({ tool: 'bash', sessionID: 'top', callID: '1' }, { args: {} })
  t.match(toasts, { length: 1, 0: 'this turn is not protected' })
})
