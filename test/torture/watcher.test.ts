// Whatever befalls the watcher, a rollback finds every change.
import fs from 'node:fs'
import t from '../support/tap.js'
import { packageRoot, type Place, Sandbox } from '../support/sandbox.js'
import { sdk } from './harness/stage.js'
import { supervise, unsupported as skip } from './harness/supervise.js'

const FILES = { a: 'a\n', b: 'b\n', 'dir/c': 'c\n', 'dir/deep/d': 'd\n', 'other/e': 'e\n' }

/** Each is a series of scripts. The watcher is asked between one and the next. */
const FAULTS: Record<string, (string | ((repo: Place) => void))[]> = {
  'the queue overflows': [
    (repo) => {
      const room = Number(fs.readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'))
      // The kernel merges an event only with the one before it.
      for (let event = 0; event <= room; event++) fs.chmodSync(repo.path('ab'[event % 2]), 0o644)
      repo.sh('echo x > dir/c; mkdir -p unseen/in; mv other moved')
    },
    'echo x > unseen/in/file; echo x > moved/e',
  ],
  'a directory moves out, and is edited there': ['mv dir ../out', 'echo x > ../out/deep/d'],
  'a directory moves out, is edited, and comes back': [
    'mv dir ../out; echo x > ../out/deep/d; mv ../out dir',
    'echo x > dir/c',
  ],
  'a directory moves in': [
    'mkdir -p ../in/deep; echo x > ../in/deep/f; mv ../in in',
    'echo x > in/deep/g',
  ],
  'two directories trade places': [
    'mv dir was; mv other dir; mv was other',
    'echo x > dir/e; echo x > other/deep/new',
  ],
  'a directory is made anew': [
    'cp -a dir ../copy; rm -r dir; mv ../copy dir',
    'echo x > dir/deep/d',
  ],
  'the root is replaced by a copy': [
    'cd ..; mv repo old; cp -a old repo; echo x > repo/a',
    'echo x > dir/deep/d',
  ],
  "the root's parent is replaced by a copy": [
    'cd ../..; mv parent old; cp -a old parent; echo x > parent/repo/a',
    'echo x > dir/deep/d',
  ],
  'the root is deleted, and restored from a backup': [
    'cd ..; cp -a repo backup; rm -rf repo; mv backup repo',
    'echo x > dir/deep/d',
  ],
}

for (const [fault, scripts] of Object.entries(FAULTS)) {
  t.test(fault, { skip }, async (t) => {
    const repo = new Sandbox(t).repo(FILES, 'parent/repo')
    const workspace = new sdk.HyperionWorkspace({ workspaceRoot: repo.root, env: repo.env })
    t.teardown(() => workspace.dispose())
    const before = repo.picture()
    const id = await workspace.snapshot()
    t.equal((await workspace.doctor()).changeSource, 'inotify')
    for (const script of scripts) {
      if (typeof script === 'string') repo.sh(script)
      else script(repo)
      await workspace.reconcile(id)
    }
    const changed = repo.picture()
    await workspace.rollback(id)
    t.same(repo.picture(), before, 'rollback')
    await workspace.redo()
    t.same(repo.picture(), changed, 'redo')
  })
}

const SESSION = `
  const fs = require('node:fs')
  const workspace = new (require('${packageRoot}/dist/lib/sdk.cjs').HyperionWorkspace)('.')
  workspace.snapshot().then(async (id) => {
    fs.mkdirSync('new')
    await workspace.reconcile(id)
    for (const file of ['a', 'dir/deep/d', 'other/e', 'new/f']) fs.writeFileSync(file, 'x')
    await workspace.rollback(id)
    console.log((await workspace.doctor()).changeSource)
  })`

for (const directory of ['.', 'dir/deep', 'new']) {
  t.test(`the limit on watches is reached at '${directory}'`, { skip }, async (t) => {
    const repo = new Sandbox(t).repo(FILES)
    const before = repo.picture()
    const ran = await supervise(repo, [process.execPath, '-e', SESSION], ({ name, path }) =>
      name === 'watch' && path === directory ? 'ENOSPC' : undefined,
    )
    t.match(ran, { status: 0, stdout: 'scan\n' }, ran.stderr)
    t.same(repo.picture(), before)
  })
}
