// Which installation a worktree gets. The installs are laid out by hand, as each manager does it.
import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import t from '../../support/tap.js'
import { HopProject } from '../../../src/index.js'
import { setUp } from '../../support/landing.js'

/** Writes the lock file, the packages, and last of all the manager's record. */
function install(
  place,
  lock,
  packages,
  [lockFile, record] = ['package-lock.json', '.package-lock.json'],
) {
  place.write({ [lockFile]: lock })
  for (const [name, code] of Object.entries(packages)) {
    place.write({
      [`node_modules/${name}/package.json`]: '{}',
      [`node_modules/${name}/index.js`]: code,
    })
  }
  return place.write({ [`node_modules/${record}`]: lock })
}

function project(t, files = {}) {
  const { repo } = setUp(t, {
    '.gitignore': 'node_modules\n*.log\n',
    'package.json': '{}',
    ...files,
  })
  const hop = new HopProject({ cwd: repo.root, env: repo.env })
  t.teardown(() => hop.close())
  const begin = async () => {
    const { workspace, attempt, notes } = await hop.begin({ prompt: 'a task' })
    const state = attempt.id
    const ws = repo.cd(workspace)
    const inShell = (script) => ({ state, command: ['sh', '-ec', script] })
    return {
      ws,
      notes,
      check: async (script) => {
        const { evidence, notes } = await hop.check(inShell(script))
        return { output: evidence.output, notes }
      },
      land: (script) => hop.land({ summary: 'Change', ...(script ? inShell(script) : { state }) }),
      end: () => hop.complete({ state, summary: 'Done' }),
    }
  }
  return { repo, hop, begin }
}

/** Lets the file system's clock move on. */
const tick = () => sleep(20)

t.test('a reused worktree starts as a new one would, at the cost of what differs', async (t) => {
  const { repo, begin } = project(t)
  install(repo, '1', { a: 'sound', b: 'b', '@s/c': 'c' }).commit()
  const first = await begin()
  const inode = (name) => fs.statSync(first.ws.path('node_modules', name, 'index.js')).ino
  const untouched = inode('b')
  const patch =
    'cd node_modules; echo patch >a/index.js; rm -r @s; mkdir -p new .cache; touch .cache/c'
  await first.check(patch)
  first.ws.sh(patch)
  await first.end()
  const second = await begin()
  t.equal(second.ws.root, first.ws.root)
  t.equal(repo.sh('cat ../repo.hop/trash/*/node_modules/a/index.js'), 'patch')
  const compare = 'ls node_modules/.cache; diff -r -x .cache node_modules "$HOP_ROOT/node_modules"'
  t.equal(second.ws.withEnv({ HOP_ROOT: repo.root }).sh(compare), 'c', 'only caches stay')
  t.same(await second.check(compare), { output: 'c\n', notes: [] })
  t.equal(inode('b'), untouched)
  repo.write({ 'node_modules/b/index.js': "the user's" })
  t.equal((await second.check('cat node_modules/b/index.js')).output, "the user's")

  second.ws.sh(`rm -r node_modules; ln -s ${repo.root}/node_modules .`)
  await second.end()
  ;(await begin()).ws.write({ 'node_modules/a/index.js': 'x' })
  t.equal(repo.read('node_modules/a/index.js'), 'sound', 'nothing goes through a link')
})

t.test('a landed dependency serves later work until the user installs it', async (t) => {
  for (const check of ['cat node_modules/new/index.js', undefined]) {
    const { repo, begin } = project(t)
    install(repo, '1', { a: 'a' }).commit()
    const [adding, other] = [await begin(), await begin()]
    await tick()
    install(adding.ws, '2', { new: 'new' })
    await adding.land(check)
    await adding.end()
    const later = await begin()
    t.same([later.ws.read('node_modules/new/index.js'), later.notes], ['new', []])
    t.same(await other.check('ls node_modules'), { output: 'a\n', notes: [] })
    other.ws.write({ doc: '' })
    t.equal((await other.land('cat node_modules/new/index.js')).notes, undefined)
    install(repo, '2', { new: "the user's" })
    t.equal((await later.check('cat node_modules/new/index.js')).output, "the user's")
  }
})

t.test('an installation that was modified is not used, even after another install', async (t) => {
  const { repo, begin } = project(t)
  install(repo, '1', { a: 'sound' }).commit()
  const [after, before] = [await begin(), await begin()]
  await tick()
  install(after.ws, '2', { new: '' })
  await tick()
  after.ws.write({ 'node_modules/new/index.js': 'patch' })
  install(before.ws.write({ 'node_modules/a/index.js': 'patch' }), '3', { new: '' })
  for (const [attempt, name] of [
    [after, 'new'],
    [before, 'a'],
  ]) {
    t.match(await attempt.check('cat node_modules/*/index.js'), {
      output: /^sound$/,
      notes: [new RegExp(`'node_modules/${name}/index.js' was changed.*'npm ci'`)],
    })
  }
  after.ws.git('checkout', '.')
  await after.end()
  await begin()
  t.equal(repo.sh('cat ../repo.hop/trash/*/node_modules/new/index.js'), 'patch')
})

t.test("where no installation matches, the manager's own command is named", async (t) => {
  const commands = {
    'pnpm-lock.yaml': ['.modules.yaml', /'pnpm install --frozen-lockfile'/],
    'yarn.lock': ['.yarn-integrity', /'yarn install'/],
    'bun.lock': ['a/index.js', /'bun install --frozen-lockfile'/],
  }
  for (const [lockFile, [record, command]] of Object.entries(commands)) {
    const { repo, begin } = project(t)
    install(repo, '1', { a: '' }, [lockFile, record]).commit()
    const attempt = await begin()
    attempt.ws.write({ [lockFile]: '2' })
    t.match((await attempt.check('true')).notes, [command])
    if (lockFile !== 'bun.lock') continue
    t.equal((await attempt.land('true')).evidenceReused, false)
    attempt.ws.write({ [lockFile]: '1', 'package.json': '{"scripts":{}}' })
    t.same((await attempt.check('true')).notes, [], 'scripts ask for no package')
  }
})

t.test("a member's package.json counts, and one that is no member's does not", async (t) => {
  const asking = (range) => JSON.stringify({ dependencies: { a: range } })
  const monorepos = [
    { 'package.json': '{"workspaces":["./apps/*/","!apps/demo"]}' },
    { 'pnpm-workspace.yaml': "packages: # all\n  - apps/**\n  - '!**/demo'\ncatalog:\n  - docs\n" },
  ]
  for (const files of monorepos) {
    const { repo, begin } = project(t, { ...files, 'apps/web/package.json': asking('^1') })
    install(repo, 'a ^1', { a: '' }).commit()
    const { ws, check } = await begin()
    const notesAfter = async (edits) => (ws.write(edits), (await check('true')).notes)
    const others = { 'apps/demo/package.json': asking('^2'), 'docs/package.json': asking('^2') }
    t.same(await notesAfter(others), [])
    t.match(await notesAfter({ 'apps/web/package.json': asking('^2') }), [/'npm ci'/], 'changed')
    if (!files['package.json']) continue

    const added = { 'apps/web/package.json': asking('^1'), 'apps/new/package.json': asking('^2') }
    t.match(await notesAfter(added), [/'npm ci'/], 'added')
    install(ws, 'a ^1 ^2', {})
    await tick()
    t.same(await notesAfter(added), [], 'installed, and then written again')
    t.match(await notesAfter({ 'apps/new/package.json': asking('^3') }), [/'npm ci'/], 'edited')
  }
})

t.test(
  'files are shared only as the manager shares them, and a write to one is refused',
  async (t) => {
    const { repo, begin } = project(t, { 'pnpm-lock.yaml': '1' })
    const reinstall = `rm -rf ../store node_modules; mkdir -p ../store node_modules/{a,.bin}
    echo sound >../store/f; ln ../store/f node_modules/a/linked; touch node_modules/a/built
    echo "NODE_PATH=$PWD/node_modules:$PWD-not" >node_modules/.bin/tool; touch node_modules/.modules.yaml`
    repo.sh(reinstall)
    const { ws, check } = await begin()
    t.equal(ws.sh('stat -c %h node_modules/a/{linked,built} | xargs'), '3 1')
    t.equal(
      ws.read('node_modules/.bin/tool'),
      `NODE_PATH=${ws.root}/node_modules:${repo.root}-not\n`,
    )
    await tick()
    ws.write({ 'node_modules/a/linked': 'patch' })
    const refusal = { code: 'dependency_patched', next: /pnpm install --force/ }
    await t.rejects(check('true'), refusal)
    repo.write({ 'node_modules/.modules.yaml': 'an install that mends nothing' })
    await t.rejects(check('true'), refusal)
    repo.sh(reinstall)
    t.equal((await check('cat node_modules/a/linked')).output, 'sound\n')
  },
)

t.test("uv's environment is copied, and its editable install leads into the copy", async (t) => {
  const { repo, begin } = project(t, { 'uv.lock': '1' })
  const pth = '.venv/lib/python3.12/site-packages/app.pth'
  repo.write({ '.venv/.gitignore': '*', '.venv/pyvenv.cfg': '', [pth]: repo.path('src') })
  const { ws, check } = await begin()
  t.equal(ws.read(pth), ws.path('src'))
  await check(`test "$(cat ${pth}) $VIRTUAL_ENV" = "$PWD/src $PWD/.venv"`)
})

t.test('hop.setup runs again if what it made is changed or gone', async (t) => {
  const { repo, begin } = project(t)
  const setup =
    'echo >>~/runs; mkdir -p node_modules; test -e node_modules/a || echo sound >node_modules/a'
  repo.git('config', 'hop.setup', setup)
  const runsAfter = async (script) => {
    const { ws, end } = await begin()
    t.equal(ws.read('node_modules/a'), 'sound\n')
    ws.sh(script)
    await end()
    return repo.read('../home/runs').length
  }
  t.same(
    [await runsAfter(':'), await runsAfter('echo patch >node_modules/a'), await runsAfter(':')],
    [1, 1, 2],
  )
  t.equal(repo.sh('cat ../repo.hop/trash/*/node_modules/a'), 'patch')
  repo.git('config', 'hop.setup', `${setup}; touch made.log`)
  t.same([await runsAfter(':'), await runsAfter('test -e made.log')], [3, 4])
})

t.test('checks that ran at once leave one copy of the packages', async (t) => {
  const { repo, begin } = project(t)
  install(repo, '1', { a: '' }).commit()
  const attempts = [await begin(), await begin()]
  const meet = 'touch ~/in.$HOP_PORT; until [ $(ls ~/in.* | wc -l) = 2 ]; do sleep 0.02; done'
  await Promise.all(attempts.map(({ check }) => check(meet)))
  await attempts[0].check('test -e node_modules/a')
  t.equal(repo.sh('cd ../repo.hop/checks; ls | wc -l; ls -d */node_modules | wc -l'), '2\n1')
})

t.test('no packages are removed through a link that took the place of a directory', async (t) => {
  const { repo, begin } = project(t, { 'lib/a': '' })
  repo.write({ 'lib/node_modules/m': '', '../lib/node_modules/m': 'theirs' })
  const first = await begin()
  await first.end()
  repo.sh('rm -r lib; ln -s "$(cd ../lib; pwd)" lib')
  repo.commit()
  t.equal((await begin()).ws.root, first.ws.root)
  t.equal(repo.read('../lib/node_modules/m'), 'theirs')
})

t.test("a package that is a copy of the repository's sources holds the checked ones", async (t) => {
  const { repo, begin } = project(t, {
    'pnpm-lock.yaml': 'lib@file:lib:',
    'lib/package.json': '{"name":"lib"}',
    'lib/index.js': 'old',
    'lib/gone.js': '',
    'uv.lock': '',
    'py/src/app/main.py': 'old',
  })
  const [node, site] = [
    'node_modules/.pnpm/lib@file+lib/node_modules',
    '.venv/lib/python3/site-packages',
  ]
  const setup = `mkdir -p ${node} ${site}/app.dist-info; cp -rl lib ${node}; cp -r py/src/app ${site}
    echo '*' >.venv/.gitignore; cd ${site}/app.dist-info; echo app/main.py,, >RECORD
    echo '{"url":"file://'$OLDPWD'/py","dir_info":{}}' >direct_url.json`
  repo.sh(setup)
  const { ws, check } = await begin()
  await tick()
  // In place, and so through the hard link.
  repo.write({ 'lib/index.js': "the user's" })
  ws.sh('rm lib/gone.js')
  const read = `test ! -e ${node}/lib/gone.js; cat ${node}/lib/index.js ${site}/app/main.py`
  for (const version of ['1', '2', '3', '4']) {
    if (version === '3') repo.git('config', 'hop.setup', setup)
    ws.write({ 'lib/index.js': version, 'py/src/app/main.py': version })
    t.same(await check(read), { output: version + version, notes: [] })
  }
})

t.test('a patch in a .venv is seen after another install there', async (t) => {
  const { repo, begin } = project(t, { 'uv.lock': '1' })
  const site = '.venv/lib/python3/site-packages'
  repo.write({
    '.venv/.gitignore': '*',
    [`${site}/a.py`]: 'sound',
    [`${site}/a.dist-info/RECORD`]: 'a.py,,',
  })
  const { ws, check } = await begin()
  await tick()
  ws.write({ [`${site}/a.py`]: 'patch', 'uv.lock': '2', [`${site}/b.dist-info/RECORD`]: '' })
  t.match(await check(`cat ${site}/a.py`), { output: 'sound', notes: [/a\.py' was changed/] })
})
