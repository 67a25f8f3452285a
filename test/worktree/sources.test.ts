// One suite for every change source, through the engine that relies on it.
import fs from 'node:fs'
import t from '../support/tap.js'
import {
  assertUndone,
  FILES,
  losesMovedDirectories,
  open,
  SOURCES,
  UNCHANGED,
  watchedBy,
} from '../support/hyperion.js'

const QUEUE_LIMIT = '/proc/sys/fs/inotify/max_queued_events'

for (const { name, skip } of SOURCES) {
  t.test(name, { skip }, async (t) => {
    const repo = watchedBy(t, name, { ...FILES, 'src/deep/d': 'd\n' })
    const workspace = open(t, repo)
    const changesOf = async (edit: () => unknown, options = {}) => {
      await workspace.snapshot()
      edit()
      return workspace.reconcile(undefined, options)
    }
    await workspace.snapshot()
    t.equal((await workspace.doctor()).changeSource, name, 'it is the source in use')

    t.test('an edit that has returned is seen, whatever its stat data', async (t) => {
      for (let round = 10; round < 30; round++)
        t.same((await changesOf(() => repo.write({ a: `${round}` }))).modified, ['a'])
    })

    const skip = losesMovedDirectories(name) && "Git's daemon on Linux loses moved directories"
    t.test(
      'directories are followed when they are made, moved and replaced',
      { skip },
      async (t) => {
        for (const script of [
          'mkdir -p x/y/z; echo 1 > x/y/z/f',
          'mv x moved; mkdir -p x/y; echo 2 | tee x/y/g moved/y/z/f',
          'mv moved ../outside; rm -r x; mv ../outside x',
          'mv x data; mv data/y y; rmdir data',
        ]) {
          await assertUndone(t, repo, workspace, script)
          repo.sh(script)
        }
        t.same((await changesOf(() => repo.write({ 'y/z/f': '3' }))).modified, ['y/z/f'])
      },
    )

    t.test('a directory does not pass for one that was made in the same tick', async (t) => {
      const ctimeOf = (path: string) => fs.statSync(repo.path(path)).ctimeMs
      repo.write({ 'one/in/1': '', 'two/in/2': '' })
      for (let tries = 0; tries < 100 && ctimeOf('one/in') !== ctimeOf('two/in'); tries++) {
        repo.sh('rm -r one two')
        repo.write({ 'one/in/1': '', 'two/in/2': '' })
      }
      repo.sh('sleep 0.02')
      t.strictSame(await changesOf(() => repo.sh('rm -r one; mv two one')), {
        created: ['one/in/2'],
        modified: [],
        deleted: ['one/in/1', 'two/in/2'],
      })
    })

    t.test('a directory that is no longer ignored is watched from then on', async (t) => {
      repo.write({ 'data/in/f': '1' })
      await workspace.snapshot()
      repo.write({ '.gitignore': '' })
      t.same((await changesOf(() => repo.write({ 'data/in/f': '2' }))).modified, ['data/in/f'])
    })

    t.test('a write through a hard link is seen', async (t) => {
      const linked = await changesOf(() => repo.sh('ln b inside; echo 1 >> inside'))
      t.strictSame(linked, { ...UNCHANGED, created: ['inside'], modified: ['b'] })
      const edit = () => repo.sh('echo 2 >> ../link')
      repo.sh('ln src/c ../link')
      t.same((await changesOf(edit, { scan: true })).modified, ['src/c'], 'a new one by a scan')
      t.same((await changesOf(edit)).modified, ['src/c'], 'and a known one always')
    })

    t.test('no edit is lost when the event queue overflows', async (t) => {
      const limit = fs.existsSync(QUEUE_LIMIT) ? Number(fs.readFileSync(QUEUE_LIMIT, 'utf8')) : 0
      const changes = await changesOf(() => {
        // Two files in turn, since the kernel merges an event with an equal one before it.
        for (let n = 0; n < Math.min(limit, 2 ** 17) + 100; n++)
          fs.chmodSync(repo.path(n % 2 ? 'a' : '.gitignore'), 0o600)
        repo.write({ 'src/deep/d': 'late', 'late/new': '' })
      })
      t.same([changes.created, changes.modified], [['late/new'], ['.gitignore', 'a', 'src/deep/d']])
    })

    t.test('the saved ledger hides no edit, and a damaged one is not used', async (t) => {
      repo.write(Object.fromEntries(Array.from({ length: 2100 }, (_, n) => [`many/${n}`, '1'])))
      repo.sh('rm -f .git/hyperion/ledger; git hyperion checkpoint; test -s .git/hyperion/ledger')
      repo.sh('cp -p many/7 ../time; printf 2 > many/7; touch -r ../time many/7')
      t.same(repo.hyperion('status').modified, ['many/7'])
      repo.sh('echo x >> .git/hyperion/ledger')
      t.same(repo.hyperion('status').modified, ['many/7'])
    })
  })
}
