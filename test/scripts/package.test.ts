import fs from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { packageRoot, Sandbox } from '../support/sandbox.js'

t.test('the demo rolls back, lands twice, and cleans up', async (t) => {
  const sandbox = new Sandbox(t)
  const checkout = sandbox.at(packageRoot).withEnv({ TMPDIR: sandbox.env.HOME })
  const shown = checkout.ok(process.execPath, ['--import=tsx', 'scripts/demo.ts'])
  t.match(shown, /recreated src\/prices.mjs[^]*tax = 0.25\nexport const shipping = 0\n/)
  t.notMatch(fs.readdirSync(sandbox.env.HOME).join(), 'hop-demo')
})

t.test('a copy whose native libraries are missing or damaged says how to build them', async (t) => {
  const sandbox = new Sandbox(t)
  const repo = sandbox.repo({ 'a.txt': 'a' })
  const copy = sandbox.at(join(sandbox.dir, 'copy')).write({ 'package.json': '{}' })
  copy.sh('mkdir -p dist node_modules/better-sqlite3')
  for (const part of [
    'bin',
    'dist/lib',
    'node_modules/better-sqlite3/lib',
    'node_modules/better-sqlite3/package.json',
  ]) {
    fs.cpSync(join(packageRoot, part), copy.path(part), { recursive: true })
  }
  fs.symlinkSync(join(packageRoot, 'node_modules/koffi'), copy.path('node_modules/koffi'))
  for (const binding of [
    {},
    { 'node_modules/better-sqlite3/build/Release/better_sqlite3.node': 'damaged' },
  ]) {
    const { status, stderr } = repo.run(copy.write(binding).path('bin/git-hop'), ['init'])
    t.match(
      { status, stderr },
      { status: 1, stderr: /better_sqlite3\.node[^]*hint: .*npm rebuild/ },
    )
  }
})
