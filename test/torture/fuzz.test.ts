// Seeded damage to all that we parse. The answer is the right one, or an error that explains.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { connect } from 'node:net'
import fc from 'fast-check'
import t from '../support/tap.js'
import { parsePayload } from '../../src/agents/payload.js'
import { encodeFrame, Frame, frameReader } from '../../src/server/protocol.js'
import { Sandbox } from '../support/sandbox.js'
import { damage, runs } from './harness/fuzzing.js'
import { editLast, interrupt } from './harness/interrupted.js'
import { sdk } from './harness/stage.js'
import { unsupported as skip } from './harness/supervise.js'

const STORED = {
  ledger: /\/ledger$/,
  journal: /journal\.json$/,
  manifest: /\/store\.db$/,
  "base's layer": /\.layer$/,
  "base's index": /\.index$/,
  log: /\/store\.db$/,
}

for (const [part, name] of Object.entries(STORED)) {
  t.test(`a damaged ${part} costs no file, and blocks no new checkpoint`, { skip }, async (t) => {
    // A ledger is only saved for a tree of some size.
    const filler = Array.from({ length: part === 'ledger' ? 300 : 0 }, (_, n) => [
      `many/${n}`,
      `${n}`,
    ])
    const repo = new Sandbox(t).repo({ a: 'a\n', 'dir/b': 'b\n', ...Object.fromEntries(filler) })
    repo.sh('echo edited > a; echo staged > dir/b; git add dir; echo note > note')
    const before = repo.picture()
    const { checkpointId } = repo.hyperion('checkpoint')
    repo.sh('echo attempt > a; echo attempt > dir/b; git add dir')
    const attempt = repo.picture()
    if (part === 'log') await interrupt(repo, 'git-hyperion', 'rollback')
    repo.sh('cp -a . ../template')
    const names = repo.sh('find .hyperion .git/hyperion -type f').split('\n')
    const file = repo.path(names.find((each) => name.test(each)))

    const survives = fc.asyncProperty(damage, async (spoil) => {
      repo.sh('cd ..; rm -rf repo; cp -a template repo')
      if (part === 'log') editLast(file, 'log', 'record', spoil)
      else if (part === 'manifest') editLast(file, 'checkpoints', 'manifest', spoil)
      else fs.writeFileSync(file, spoil(fs.readFileSync(file)))
      const options = { workspaceRoot: repo.root, env: repo.env, onWarning: () => {} }
      const workspace = new sdk.HyperionWorkspace(options)
      try {
        const { error } = await workspace.rollback(checkpointId).then(
          () => ({ error: undefined }),
          (error) => ({ error }),
        )
        if (error && (['ledger', 'journal'].includes(part) || !(error instanceof sdk.CommandError)))
          throw error
        assert.deepEqual(repo.picture(), error ? attempt : before)
        await workspace.doctor({ repair: true })
        const id = await workspace.snapshot()
        repo.write({ a: 'again' })
        await workspace.rollback(id)
        assert.deepEqual(repo.picture(), error ? attempt : before)
      } finally {
        await workspace.dispose()
      }
    })
    await t.resolves(fc.assert(survives, runs(6)))
  })
}

t.test('frames are read alike however they are cut', async (t) => {
  const frames = fc.array(fc.tuple(fc.nat(255), fc.uint8Array()))
  const alike = fc.property(frames, fc.infiniteStream(fc.nat(12)), (sent, cuts) => {
    const got = []
    const feed = frameReader((type, payload) => got.push([type, new Uint8Array(payload)]))
    const bytes = Buffer.concat(sent.map(([type, payload]) => encodeFrame(type, payload)))
    for (let at = 0; at < bytes.length;) feed(bytes.subarray(at, (at += 1 + cuts.next().value)))
    assert.deepEqual(
      got,
      sent.map(([type, payload]) => [type, new Uint8Array(payload)]),
    )
  })
  t.doesNotThrow(() => fc.assert(alike, runs(200)))
})

t.test('the server outlives any nonsense on its socket', async (t) => {
  const repo = new Sandbox(t, { server: true }).repo({ a: 'a\n' })
  repo.hyperion('checkpoint')
  const { socket, pid } = repo.hyperion('server', 'status')
  const client = fs.readFileSync(`${import.meta.dirname}/../../dist/lib/client.cjs`, 'utf8')
  const build = /"([0-9a-f-]{36})"/.exec(client)[1]
  const fields = {
    kind: 'command',
    tool: 'hyperion',
    argv: ['status'],
    cwd: repo.root,
    env: repo.env,
    terminal: { stdout: false, stderr: false },
  }
  const request = (more) =>
    encodeFrame(Frame.request, JSON.stringify({ build, ...fields, ...more }))
  const send = (bytes: Uint8Array) =>
    new Promise((resolve) =>
      connect(socket).on('error', resolve).on('close', resolve).resume().end(bytes),
    )
  const nonsense = fc.oneof(
    fc.uint8Array(),
    fc.json().map((json) => encodeFrame(Frame.request, json)),
    damage.map((spoil) => spoil(encodeFrame(Frame.request, '{"kind":"status"}'))),
    // Strings are left out: they would name other places, and other builds.
    fc
      .tuple(
        fc.constantFrom(...Object.keys(fields), 'stdin'),
        fc.constantFrom(undefined, null, 0, true, [], [null], [[]], {}),
      )
      .map(([field, value]) => request({ [field]: value })),
    fc
      .constantFrom(null, 0, {}, { repository: {} })
      .map((value) => request({ kind: 'changes', request: value })),
  )
  await fc.assert(
    fc.asyncProperty(nonsense, async (bytes) => void (await send(bytes))),
    runs(100),
  )
  repo.write({ a: 'changed\n' })
  t.same(repo.hyperion('status').modified, ['a'])
  t.equal(repo.hyperion('server', 'status').pid, pid, 'it is the same server')
})

t.test("a hook's payload is understood, or refused without being quoted", async (t) => {
  const known = ['hook_event_name', 'workspace_roots', 'cwd', 'session_id', 'prompt', 'name']
  const whole = { hook_event_name: 'UserPromptSubmit', cwd: '.', prompt: 'private words' }
  const payloads = fc.oneof(
    fc.json().map((json) => Buffer.from(json)),
    damage.map((spoil) => spoil(Buffer.from(JSON.stringify(whole)))),
    fc
      .dictionary(fc.constantFrom(...known), fc.jsonValue())
      .map((fields) => Buffer.from(JSON.stringify({ ...whole, ...fields }))),
  )
  const isSound = fc.property(payloads, (bytes) => {
    let payload
    try {
      payload = parsePayload(bytes)
    } catch (error) {
      return error.code === 'bad_payload' && !error.message.includes('private')
    }
    const { event, directories, session = '', prompt = '', worktreeName = '' } = payload
    return [event, ...directories, session, prompt, worktreeName].every(
      (text) => typeof text === 'string',
    )
  })
  t.doesNotThrow(() => fc.assert(isSound, runs(1000)))
})
