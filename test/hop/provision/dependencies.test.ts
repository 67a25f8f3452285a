import fs from 'node:fs'
import { join } from 'node:path'
import t from '../../support/tap.js'
import { begin } from '../../support/attempts.js'
import { assertRefused, assertSettled, setUp } from '../../support/landing.js'
import { packageRoot } from '../../support/sandbox.js'

const json = (value) => `${JSON.stringify(value)}\n`

/** Two packages, one using the other, installed by npm, with husky running the tests. */
function monorepo(t) {
  const { repo: plain } = setUp(t, {
    '.gitignore': 'node_modules\n',
    'package.json': json({
      private: true,
      workspaces: ['packages/*'],
      scripts: { test: 'node packages/app' },
    }),
    'packages/lib/package.json': json({ name: '@acme/lib', version: '1.0.0' }),
    'packages/lib/index.js': 'exports.answer = 42\n',
    'packages/app/package.json': json({ name: 'app', dependencies: { '@acme/lib': '*' } }),
    'packages/app/index.js': "require('assert').equal(require('@acme/lib').answer, 42)\n",
    '.husky/pre-commit': 'git diff --cached --name-only >>"$HOME/hooked"\nnpm test\n',
  })
  const repo = plain.withEnv({ npm_config_offline: 'true', npm_config_update_notifier: 'false' })
  repo.sh('npm install --no-audit --no-fund')
  repo.commit('Lock')
  repo.ok('node', [join(packageRoot, 'node_modules/husky/bin.js')])
  return repo
}

t.test('in a monorepo with husky, a good change lands and a breaking one does not', async (t) => {
  const repo = monorepo(t)
  const bad = begin(repo).ws.write({ 'packages/lib/index.js': 'exports.answer = 41\n' })
  t.equal(bad.run('npm', ['test']).status, 1, 'the workspace has its own dependencies too')
  t.match(bad.run('git', ['commit', '-am', 'x']), { status: 1, stderr: 'husky - pre-commit' })
  assertRefused(t, bad.json('hop', 'check', '--', 'npm', 'test'), 'check_failed', 22)
  assertRefused(t, bad.json('hop', 'land', '--summary', 'Break'), 'hook_failed', 22)
  assertRefused(t, bad.json('hop', 'land', '--no-verify', '--', 'npm', 'test'), 'check_failed', 22)

  const good = begin(repo).ws.write({ 'packages/lib/index.js': 'exports.answer = 6 * 7\n' })
  repo.sh('rm "$HOME/hooked"')
  good.hop('land', '--summary', 'Compute it', '--', 'npm', 'test')
  t.equal(repo.sh('cat "$HOME/hooked"'), 'packages/lib/index.js')
  t.equal(repo.read('packages/lib/index.js'), 'exports.answer = 6 * 7\n')
  assertSettled(t, repo)
})

t.test("a check is refused if Node would fall back on the root's package", async (t) => {
  const repo = monorepo(t)
  repo.git('config', 'hop.workspaceRoot', '.hop')
  const { ws } = begin(repo)
  ws.sh('rm -r packages/lib')
  const refused = ws.json('hop', 'check', '--', 'node', 'packages/app')
  assertRefused(t, refused, 'imports_reach_root')
  repo.sh(refused.error.next.replace('run: ', ''))
  t.match(ws.json('hop', 'check', '--', 'node', 'packages/app').data.evidence.output, 'Cannot find')
})

t.test('links into the checkout are re-pointed, and others lead where they did', async (t) => {
  const { sandbox, repo } = setUp(t, { '.gitignore': 'node_modules\n', 'web/lib/a': 'a\n' })
  repo.sh(`mkdir web/node_modules ../outside; cd web/node_modules; touch file
    ln -s ../lib near; ln -s "$(cd ../lib; pwd)" absolute; ln -s ../../../repo/web/lib round
    ln -s ../../../outside away`)
  const { ws } = begin(repo)
  const real = (name) => fs.realpathSync(ws.path('web/node_modules', name))
  t.same(['near', 'absolute', 'round'].map(real), Array(3).fill(ws.path('web/lib')))
  t.equal(real('away'), `${sandbox.dir}/outside`)
  t.equal(fs.statSync(real('file')).nlink, 1)
})

t.test(
  'an editable Python install of the root is refused until hop.setup gives each tree one',
  async (t) => {
    const { repo } = setUp(t, { '.gitignore': '.venv\n', 'src/pkg.py': '' })
    const install = `mkdir -p .venv/bin .venv/lib/python3.12/site-packages; touch .venv/pyvenv.cfg
    echo "$PWD/src" >.venv/lib/python3.12/site-packages/__editable__.pkg-1.0.pth`
    repo.sh(install)
    const ws = begin(repo).ws.withEnv({
      VIRTUAL_ENV: repo.path('.venv'),
      PYTHONPATH: repo.path('src'),
    })
    const refused = ws.json('hop', 'check', '--', 'true')
    assertRefused(t, refused, 'imports_reach_root')
    t.match(refused.error.next, 'git config hop.setup ')
    repo.git('config', 'hop.setup', install)
    const script =
      'test "$VIRTUAL_ENV $PYTHONPATH ${PATH%%:*}" = "$PWD/.venv $PWD/src $PWD/.venv/bin"'
    t.equal(ws.json('hop', 'check', '--', 'sh', '-c', script).status, 0)
  },
)

t.test("a check is refused if Python would import the workspace's live files", async (t) => {
  const { repo } = setUp(t, { '.gitignore': '.venv\n', 'src/pkg.py': '' })
  repo.git('config', 'hop.workspaceRoot', '~/trees')
  const { ws } = begin(repo)
  ws.write({ '.venv/lib/python3.12/site-packages/pkg.pth': ws.path('src') })
  const active = ws.withEnv({ VIRTUAL_ENV: ws.path('.venv') })
  assertRefused(t, active.json('hop', 'check', '--', 'true'), 'imports_reach_root')
})
