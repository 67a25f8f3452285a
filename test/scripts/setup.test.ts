// The real set-up scripts and the real compiler, on a stand-in for nodegit that builds in seconds.
import fs from 'node:fs'
import { join } from 'node:path'
import t from '../support/tap.js'
import { BINDING_TARGET } from '../../src/system/nodegit-binding.js'
import { packageRoot, Sandbox } from '../support/sandbox.js'

const sandbox = new Sandbox(t)
const cache = sandbox.at(join(sandbox.dir, 'home/.cache/git-hop-hyperion/native'))
const NODEGIT = 'node_modules/nodegit/build/Release/nodegit.node'
const ADDON = '#include <node_api.h>\n#include <uv.h>\nNAPI_MODULE_INIT() { return exports; }\n'
const WITHOUT = "setup: using Git's plumbing in place of nodegit: "
const isTooNew = parseInt(process.versions.node) >= 26
const compiling = { skip: isTooNew && 'set-up compiles nothing on this Node' }

function clone(name, { version = '1.0.0', source = ADDON } = {}) {
  const place = sandbox.at(join(sandbox.dir, name))
  place.cd('node_modules/nodegit').write({
    'package.json': JSON.stringify({ version }),
    'binding.gyp': JSON.stringify({ targets: [{ target_name: 'nodegit', sources: ['addon.c'] }] }),
    'addon.c': source,
  })
  for (const library of ['node_modules/node-gyp', 'node_modules/execa']) {
    fs.symlinkSync(join(packageRoot, library), place.path(library))
  }
  fs.cpSync(join(packageRoot, 'scripts'), place.path('scripts'), { recursive: true })
  return place.write({
    'package.json': '{ "type": "module" }',
    'package-lock.json': JSON.stringify({ packages: { 'node_modules/nodegit': { version } } }),
    'node_modules/.package-lock.json': '{}',
  })
}

const setUp = (place, ...flags) => place.run(process.execPath, ['scripts/setup.js', ...flags])
const oneLine = (reason) => ({ status: 0, stderr: new RegExp(`^${WITHOUT}${reason}\n$`) })

t.test('on a Node that is too new, it says so', { skip: !isTooNew }, async (t) => {
  t.match(setUp(clone('too-new')), oneLine('it does not compile on Node .*'))
})

t.test('the first clone compiles and says why; a second run does nothing', compiling, async (t) => {
  const first = clone('first')
  t.match(setUp(first, '--no-compile'), oneLine('it is not compiled yet.*'))
  t.match(setUp(first), { status: 0, stderr: /compiling nodegit: .* minutes[^]*happens once/ })
  t.same(fs.readdirSync(cache.root), [`nodegit-v1.0.0-${BINDING_TARGET}.node`])
  const { ino } = fs.statSync(first.path(NODEGIT))
  t.same(setUp(first), { status: 0, stdout: '', stderr: '' })
  t.equal(fs.statSync(first.path(NODEGIT)).ino, ino)
})

t.test(
  'a second clone copies from the cache, also over a damaged binding',
  compiling,
  async (t) => {
    const second = clone('second', { source: 'would not compile' }).write({ [NODEGIT]: 'damaged' })
    t.same(setUp(second), { status: 0, stdout: '', stderr: '' })
    t.equal(second.run('node', ['-e', `require('./${NODEGIT}')`]).status, 0)
  },
)

t.test('a build that failed is tried again only when asked', compiling, async (t) => {
  const newer = clone('newer', { version: '2.0.0', source: 'would not compile' })
  t.match(setUp(newer), { status: 0, stderr: /compiling nodegit[^]*failed, as '.*compile\.log'/ })
  newer.write({ 'node_modules/nodegit/addon.c': ADDON })
  const again = setUp(newer)
  t.match(again, oneLine('compiling it failed.*'))
  fs.rmSync(/delete '(.*)'/.exec(again.stderr)[1])
  t.notMatch(setUp(newer).stderr, WITHOUT)
  t.ok(fs.existsSync(newer.path(NODEGIT)))
})

t.test('missing system packages are named', compiling, async (t) => {
  const bare = clone('bare', { version: '3.0.0' }).withEnv({ PATH: join(sandbox.dir, 'nothing') })
  t.match(setUp(bare), oneLine('to compile it, .*g\\+\\+ make python3.*'))
})

// Where libuv is shared already, the tests above show it.
const headers = join(process.execPath, '../../include/node')
const bundlesLibuv = { skip: compiling.skip || !fs.existsSync(join(headers, 'uv.h')) }

t.test("a shared libuv's headers are found beside Node's", bundlesLibuv, async (t) => {
  const prefix = sandbox
    .at(join(sandbox.dir, 'prefix'))
    .write({ 'include/uv.h': '#define SHARED 1\n' })
  prefix.sh('mkdir bin include/node')
  fs.copyFileSync(process.execPath, prefix.path('bin/node'))
  for (const name of fs.readdirSync(headers).filter((name) => !name.startsWith('uv'))) {
    fs.symlinkSync(join(headers, name), prefix.path(`include/node/${name}`))
  }
  const shared = clone('shared', { version: '4.0.0', source: `${ADDON}int shared = SHARED;\n` })
  t.notMatch(shared.run(prefix.path('bin/node'), ['scripts/setup.js']).stderr, WITHOUT)
  t.ok(fs.existsSync(shared.path(NODEGIT)))
})

t.test("the package takes this nodegit's bindings for every Node, and no others", async (t) => {
  const packed = clone('packed', { version: '5.0.0' }).write({ 'dist/bindings/stale.node': '' })
  const platform = `${process.platform}-${process.arch}`
  cache.write({
    [`nodegit-v5.0.0-node-v1-${platform}.node`]: 'one',
    [`nodegit-v5.0.0-node-v2-${platform}.node`]: 'two',
    [`nodegit-v5.0.0-node-v3-${platform}.node.failed`]: '',
    [`nodegit-v4.9.0-node-v4-${platform}.node`]: '',
  })
  const script = "import { writeBindings } from './scripts/build/bindings.ts'; writeBindings()"
  packed.ok('node', [`--import=${import.meta.resolve('tsx')}`, '--input-type=module', '-e', script])
  t.same(
    fs.readdirSync(packed.path('dist/bindings')),
    [1, 2].map((abi) => `nodegit-node-v${abi}-${platform}.node`),
  )
})
