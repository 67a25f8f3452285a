// Ordinary tools walk the whole checkout, and some enter `.git`.
import fs from 'node:fs'
import t from '../support/tap.js'
import { assertUndone, journalOf, open, setUp, stateOf } from '../support/hyperion.js'

const SECRET = 'opensesame99'
const PROMPT = 'a private plan'

async function withCheckpoint(t) {
  const { repo, workspace } = setUp(t)
  repo.write({ '.env': `DB_PASS=${SECRET}`, 'wip.js': 'getUser()\n' })
  const before = stateOf(repo)
  const id = await workspace.snapshot({ label: PROMPT })
  await workspace.dispose()
  return { repo, id, before }
}

t.test(
  'only journals are in the checkout, and no package holds a secret or a prompt',
  async (t) => {
    const { repo, id } = await withCheckpoint(t)
    t.equal(
      repo.sh('find -L .hyperion ! -type d | sort'),
      `.hyperion/.gitignore\n.hyperion/checkpoints/${id}/journal.json`,
    )
    t.equal(fs.statSync(repo.path('.git/hyperion')).mode & 0o777, 0o700)
    repo.write({ 'package.json': '{"name":"demo","version":"1.0.0"}' })
    t.notMatch(repo.sh('npm pack --dry-run --json --offline --no-update-notifier'), 'hyperion/')
    const archive = repo.sh('tar -chf - --exclude=.git --exclude=.env .')
    t.same(
      [SECRET, PROMPT, id].filter((text) => archive.includes(text)),
      [id],
    )
  },
)

const WRECKS = {
  'a formatter': `for file in $(find . -name '*.js*' ! -path './.git/*'); do echo >> $file; done`,
  'garbage in the journals': 'echo x | tee wip.js .hyperion/checkpoints/*/journal.json',
  'pruning empty folders': `find . -type d -empty -not -path './.git/*' -delete; git clean -qfdx`,
  'git clean -ffdx': 'git clean -qffdx',
  'git add -Af': 'git add -Af',
  'git stash -a': 'git stash -qa; git stash drop -q',
}
for (const [name, script] of Object.entries(WRECKS)) {
  t.test(`${name} is rolled back, and the journal written again`, async (t) => {
    const { repo, id, before } = await withCheckpoint(t)
    const journal = repo.read(`.hyperion/checkpoints/${id}/journal.json`)
    repo.sh(script)
    t.equal(repo.hyperion('rollback', PROMPT).warnings, undefined)
    t.strictSame(stateOf(repo), before)
    t.equal(repo.read(`.hyperion/checkpoints/${id}/journal.json`), journal)
  })
}

for (const script of ['git add -Af', 'git add -Af; git commit -qm all']) {
  t.test(`after ${script}, the tracked journals block nothing`, async (t) => {
    const { repo } = await withCheckpoint(t)
    repo.sh(script)
    const workspace = open(t, repo)
    await assertUndone(t, repo, workspace, 'echo edited | tee a .env; git add a; rm wip.js')
    t.same(workspace.warnings, [])
  })
}

t.test('commands between git stash -a and git stash pop leave the pop free', async (t) => {
  const { repo, id, before } = await withCheckpoint(t)
  repo.sh('git stash -qa; echo edited > a; git stash -q')
  const { checkpointId } = repo.hyperion('checkpoint')
  t.equal(journalOf(repo, checkpointId).checkpointId, checkpointId)
  t.equal(repo.read(`.hyperion/checkpoints/${checkpointId}/.gitignore`), '*\n')
  repo.sh(`echo edited > b; git hyperion rollback; git hyperion list; git hyperion status ${id}`)
  await open(t, repo).exportPatch(id)
  repo.sh('git hyperion gc; git stash drop -q; git stash pop -q')
  t.strictSame(stateOf(repo), before)
  t.same([repo.git('stash', 'list'), journalOf(repo, id).checkpointId], ['', id])
})

t.test(
  'a search that enters .git finds no content, label, name or path in the store',
  async (t) => {
    const { repo } = setUp(t, { 'getUser/committed.js': 'x' })
    const noise = () => crypto.getRandomValues(Buffer.alloc(60_000))
    repo.write({
      'getUser/short.js': 'getUser()',
      'long.js': 'getUser()\n'.repeat(9999),
      'archive.bin': Buffer.concat([noise(), Buffer.from('getUser'), noise()]),
      'large.js': 'getUser()\n'.repeat(200_000),
    })
    repo.git('add', 'getUser')
    const before = stateOf(repo)
    const workspace = open(t, repo)
    await workspace.snapshot({ label: 'getUser', agent: 'getUser', session: 'getUser' })
    repo.sh('git rm -qrf getUser; rm long.js; echo getUser > new')
    await workspace.rollback()
    t.equal(
      repo.run('grep', ['-rlF', '-e', 'getUser', '-e', repo.root, '.git/hyperion']).stdout,
      '',
    )
    t.strictSame(stateOf(repo), before)
  },
)

for (const link of ['.hyperion', '.hyperion/checkpoints', 'ID', 'ID/journal.json']) {
  t.test(`nothing is written or deleted through a symlink at ${link}`, async (t) => {
    const { repo, id } = await withCheckpoint(t)
    const path = link.replace('ID', `.hyperion/checkpoints/${id}`)
    const outside = repo.cd('../outside').write({ 'journal.json': 'mine', 'ckpt_1/x': 'mine' })
    const target = link.endsWith('.json') ? outside.path('journal.json') : outside.root
    const before = outside.picture()
    const plant = () => repo.sh(`rm -rf ${path}; ln -s '${target}' ${path}`)
    repo.sh('rm wip.js')
    for (const command of ['gc', 'rollback']) {
      plant()
      repo.hyperion(command)
    }
    t.ok(repo.exists('wip.js'), 'and the rollback is not blocked')
    if (link !== '.hyperion') t.equal(journalOf(repo, id).checkpointId, id)
    t.strictSame(outside.picture(), before)
  })
}

t.test('each worktree has its own store', async (t) => {
  const { repo } = await withCheckpoint(t)
  repo.git('worktree', 'add', '-q', '../linked')
  const linked = repo.cd('../linked')
  linked.hyperion('checkpoint', '-m', 'linked')
  t.same(
    linked.hyperion('list').checkpoints.map(({ label }) => label),
    ['linked'],
  )
  t.ok(repo.exists('.git/worktrees/linked/hyperion/store.db'))
})
