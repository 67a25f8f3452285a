import fs from 'node:fs'
import { join } from 'node:path'
import t from '../support/tap.js'
import { BINDING_TARGET } from '../../src/system/nodegit-binding.js'
import { packageRoot, Sandbox } from '../support/sandbox.js'

t.test('the demo rolls back, lands twice, and cleans up', async (t) => {
  const sandbox = new Sandbox(t)
  const checkout = sandbox.at(packageRoot).withEnv({ TMPDIR: sandbox.env.HOME })
  const shown = checkout.ok(process.execPath, ['--import=tsx', 'scripts/demo.ts'])
  t.match(shown, /recreated src\/prices.mjs[^]*tax = 0.25\nexport const shipping = 0\n/)
  t.notMatch(fs.readdirSync(sandbox.env.HOME).join(), 'hop-demo')
})

/** A copy of the package that holds only `parts`. */
function copyOf(sandbox, parts) {
  const copy = sandbox.at(join(sandbox.dir, 'copy')).write({ 'package.json': '{}' })
  for (const part of parts) fs.cpSync(join(packageRoot, part), copy.path(part), { recursive: true })
  return copy
}

t.test('a copy that was never built, or lacks SQLite, says so', async (t) => {
  const sandbox = new Sandbox(t)
  const repo = sandbox.repo({ 'a.txt': 'a' })
  for (const [parts, message] of [
    [['bin'], /has not been built/],
    [['dist/lib', 'node_modules/koffi', 'node_modules/@koromix'], /@photostructure\/sqlite/],
  ]) {
    const { status, stdout } = repo.run(copyOf(sandbox, parts).path('bin/git-hop'), [
      'init',
      '--json',
    ])
    t.equal(status, 1)
    t.match(JSON.parse(stdout), { ok: false, error: { code: 'not_built', message } })
  }
})

t.test('a nodegit binding that is absent or does not fit is an error, never a crash', async (t) => {
  const sandbox = new Sandbox(t)
  const copy = copyOf(sandbox, ['src/system']).write({ 'package.json': '{ "type": "module" }' })
  const binding = `dist/bindings/nodegit-${BINDING_TARGET}.node`
  const script = `import { loadNodegit } from '${copy.path('src/system/nodegit-binding.ts')}'
    try { console.log(loadNodegit()) } catch (error) { console.log(error.message) }`
  const load = () =>
    sandbox.at(packageRoot).ok('node', ['--import=tsx', '--input-type=module', '-e', script])
  const compile = (body) => {
    copy.write({
      'addon.c': `void absent(void); void *napi_register_module_v1(void *env, void *exports) { ${body} }`,
    })
    const lazily = process.platform === 'darwin' ? '-undefined dynamic_lookup' : ''
    copy.sh(`cc -shared -fPIC ${lazily} -o ${binding} addon.c`)
  }

  t.match(load(), /^this copy has no nodegit binding for Node \d/)
  copy.write({ [binding]: 'damaged' })
  t.match(load(), /^nodegit's binding does not load in Node \d/)
  compile('absent(); return exports;')
  t.match(load(), /^nodegit's binding does not load in Node \d.*absent/)
  compile('return exports;')
  t.equal(load().trim(), '{}')
})

t.test('installing the package runs no script of its own and brings no nodegit', async (t) => {
  const { scripts, dependencies } = JSON.parse(fs.readFileSync(join(packageRoot, 'package.json')))
  t.same(
    Object.keys(scripts).filter((name) => /^(pre|post)?install$/.test(name)),
    [],
  )
  t.same(Object.keys(dependencies), ['@photostructure/sqlite', 'koffi'])
})
