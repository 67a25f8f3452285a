// The real set-up scripts and the real compiler, on two libraries that take seconds to build.
import fs from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { packageRoot, Sandbox } from '../support/sandbox.js'

const sandbox = new Sandbox(t)
const cache = sandbox.at(join(sandbox.dir, 'home/.cache/git-hop-hyperion/native'))
const NODEGIT = 'node_modules/nodegit/build/Release/nodegit.node'
const ADDON = '#include <node_api.h>\nNAPI_MODULE_INIT() { return exports; }\n'

function clone(name, { version = '1.0.0', source = ADDON } = {}) {
  const place = sandbox.at(join(sandbox.dir, name))
  const packages = {}
  for (const library of ['nodegit', 'better-sqlite3']) {
    const target = { target_name: library.replace('-', '_'), sources: ['addon.c'] }
    packages[`node_modules/${library}`] = { version: library === 'nodegit' ? version : '1.0.0' }
    place.cd(`node_modules/${library}`).write({
      'package.json': JSON.stringify(packages[`node_modules/${library}`]),
      'binding.gyp': JSON.stringify({ targets: [target] }),
      'addon.c': source,
    })
  }
  fs.symlinkSync(join(packageRoot, 'node_modules/node-gyp'), place.path('node_modules/node-gyp'))
  fs.cpSync(join(packageRoot, 'scripts'), place.path('scripts'), { recursive: true })
  return place.write({
    'package.json': '{ "type": "module" }',
    'package-lock.json': JSON.stringify({ packages }),
    'node_modules/.package-lock.json': '{}',
  })
}

const setUp = (place, script = 'setup.js') => place.run(process.execPath, [`scripts/${script}`])

t.test('the first clone compiles and says why; a second run does nothing', async (t) => {
  const first = clone('first')
  t.match(setUp(first), { status: 0, stderr: /compiling nodegit: .* minutes[^]*happens once/ })
  t.equal(fs.readdirSync(cache.root).length, 2)
  const { ino } = fs.statSync(first.path(NODEGIT))
  t.same(setUp(first), { status: 0, stdout: '', stderr: '' })
  t.equal(fs.statSync(first.path(NODEGIT)).ino, ino)
})

t.test(
  'a second clone copies from the cache, also over a binding that does not load',
  async (t) => {
    const second = clone('second', { source: 'would not compile' }).write({ [NODEGIT]: 'damaged' })
    t.same(setUp(second), { status: 0, stdout: '', stderr: '' })
    t.equal(second.run('node', ['-e', `require('./${NODEGIT}')`]).status, 0)
  },
)

t.test('another version is compiled anew, and a failure names its log', async (t) => {
  const newer = clone('newer', { version: '2.0.0', source: 'would not compile' })
  t.match(setUp(newer), { status: 1, stderr: /compiling nodegit failed; .*compile\.log'\n$/ })
  t.equal(fs.readdirSync(cache.root).length, 2)
})

t.test('missing system packages are named', async (t) => {
  const bare = clone('bare', { version: '3.0.0' }).withEnv({ PATH: join(sandbox.dir, 'nothing') })
  for (const script of ['setup.js', 'preinstall.js']) {
    t.match(setUp(bare, script), {
      status: 1,
      stderr: /cannot compile nodegit: .*g\+\+ make python3/,
    })
  }
})
