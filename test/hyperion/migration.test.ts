import t from '../support/tap.js'
import { assertMovedWhole, unpackOldStore } from '../support/old-store.js'
import { Sandbox } from '../support/sandbox.js'
import { withDatabase } from '../torture/harness/interrupted.js'

const withOldStore = (t) => unpackOldStore(new Sandbox(t).repo())

t.test('the first command moves a store of format 1 whole', async (t) => {
  const repo = withOldStore(t)
  t.match(repo.hyperion('list').checkpoints, [{ origin: 'redo' }, { label: 'first' }])
  t.doesNotThrow(() => assertMovedWhole(repo))
})

t.test('a store that a formatter has been through is moved whole too', async (t) => {
  const repo = withOldStore(t)
  repo.sh('for file in .hyperion/checkpoints/*/*.json; do echo >> $file; done')
  t.doesNotThrow(() => assertMovedWhole(repo))
})

t.test('a process of the old release that has the store open can use it no more', async (t) => {
  const repo = withOldStore(t)
  withDatabase(repo.path('.hyperion/store.db'), (held) => {
    const read = () => held.prepare('SELECT id FROM checkpoints').all()
    t.equal(read().length, 2)
    const killed = repo.withEnv({
      NODE_OPTIONS: `--require "${import.meta.dirname}/../support/kill-at-rename.cjs"`,
      KILL_BEFORE_RENAME: repo.path('.git/hyperion/aside/0123456789ab'),
    })
    t.equal(killed.run('git-hyperion', ['list']).status, null)
    t.throws(read, /no such table/)
    t.same(held.prepare('PRAGMA user_version').get().user_version, 2, 'nor can a new one')
    repo.hyperion('list')
    repo.write({ '.hyperion/lock': '', '.hyperion/ledger': 'what it saves as it leaves' })
    t.doesNotThrow(() => assertMovedWhole(repo))
  })
})

t.test('checkpoints that the old release took after the move are added', async (t) => {
  const repo = withOldStore(t)
  repo.sh('mv .hyperion ../old; echo mine > mine; git hyperion checkpoint -m new; rm mine')
  repo.sh('rm -r .hyperion; mv ../old .hyperion')
  t.doesNotThrow(() => assertMovedWhole(repo))
  repo.hyperion('rollback', 'new')
  t.equal(repo.read('mine'), 'mine\n')
})

for (const script of ['rm .hyperion/store.db*', 'yes | head -c 9000 > .hyperion/store.db']) {
  t.test(`after '${script}', what is left is set aside, and named`, async (t) => {
    const repo = withOldStore(t)
    repo.sh(script)
    t.match(repo.hyperion('checkpoint').warnings, [/moved what is left of that store/])
    t.ok(repo.cd(repo.hyperion('doctor').aside[0]).exists('contents'))
  })
}

t.test('a repository cannot ship a folder that passes for an old store', async (t) => {
  const origin = withOldStore(t)
  origin.sh('rm -rf .hyperion/.git .hyperion/aside; git add -f .hyperion; git commit -qm Ship')
  origin.sh('git clone -q . ../tracked; git clone -q . ../nested')
  const [tracked, nested] = [origin.cd('../tracked'), origin.cd('../nested')]
  nested.sh('git init -q .hyperion')
  for (const clone of [tracked, nested]) {
    t.same(clone.hyperion('list').checkpoints, [])
    clone.sh('git hyperion checkpoint; echo edited > a; git hyperion rollback; git hyperion gc')
    t.same([clone.read('a'), clone.git('status', '--porcelain')], ['attempt\n', ''])
  }

  const repo = withOldStore(t)
  repo.sh('mv .hyperion ../elsewhere; ln -s ../elsewhere .hyperion')
  t.same(repo.hyperion('list').checkpoints, [], 'nor a link to one')
})
