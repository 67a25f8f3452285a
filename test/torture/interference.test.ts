// Someone else acts at the worst moment: after the plan was checked, and before it is carried out.
import fs from 'node:fs'
import t from '../support/tap.js'
import { propose } from '../support/landing.js'
import { type Place, Sandbox } from '../support/sandbox.js'
import { locksIn } from './harness/health.js'
import { supervise, unsupported as skip } from './harness/supervise.js'

const COMMANDS = {
  rollback(repo: Place) {
    repo.hyperion('checkpoint')
    repo.sh('echo 2 > a; echo 2 > dir/b; echo 2 > goes; rm comes')
    return ['git-hyperion', 'rollback']
  },
  land(repo: Place) {
    repo.sh('git mv comes goes; git commit -qm Moved')
    const { id } = propose(repo, 'echo 2 > a; echo 2 > dir/b; rm goes; echo 2 > comes')
    return ['git-hop', 'land', id]
  },
}

/** Runs `deed` as the intent is synced, which follows the staging of the new files. */
async function atTheLastMoment(repo: Place, argv: string[], deed: () => void) {
  let phase = 'planning'
  await supervise(repo, argv, ({ name, path }) => {
    if (phase === 'planning' && path.includes('/rewrite/')) phase = 'staged'
    if (phase !== 'staged' || name !== 'sync' || !path.endsWith('-wal')) return
    phase = 'done'
    deed()
  })
  t.equal(phase, 'done', 'the moment came')
}

for (const [command, prepare] of Object.entries(COMMANDS)) {
  const setUp = (t) => {
    const repo = new Sandbox(t).repo({ a: '1\n', 'dir/b': '1\n', comes: '1\n' })
    return { repo, argv: prepare(repo) }
  }

  t.test(`${command} keeps files saved at the last moment`, { skip }, async (t) => {
    const { repo, argv } = setUp(t)
    const mine = { a: 'mine\n', goes: 'mine\n', comes: 'mine\n' }
    await atTheLastMoment(repo, argv, () => repo.write(mine))
    for (const path of Object.keys(mine))
      t.equal(repo.exists(path) && repo.read(path), 'mine\n', path)
  })

  t.test(`${command} follows no symlink made at the last moment`, { skip }, async (t) => {
    const { repo, argv } = setUp(t)
    const outside = repo.cd('../outside')
    const before = repo.read('dir/b')
    await atTheLastMoment(repo, argv, () => {
      fs.renameSync(repo.path('dir'), outside.root)
      fs.symlinkSync(outside.root, repo.path('dir'))
    })
    t.equal(outside.read('b'), before)
  })
}

for (const lock of ['index.lock', 'HEAD.lock', 'refs/heads/main.lock']) {
  t.test(`another's ${lock}, in place of one that a kill left, stays`, { skip }, async (t) => {
    const repo = new Sandbox(t).repo({ a: '1\n' })
    const { id } = propose(repo, 'echo 2 > a')
    await supervise(repo, ['git-hop', 'land', id], ({ to }) =>
      to === '.git/refs/heads/main' ? 'kill' : undefined,
    )
    fs.unlinkSync(repo.path('.git', lock))
    repo.write({ [`.git/${lock}`]: '' })
    t.match(repo.json('hop', 'sync'), { status: 23, error: { code: 'git_locked' } })
    repo.json('hop', 'doctor', '--repair')
    t.same(locksIn(repo), [lock], 'it alone is left')
    fs.unlinkSync(repo.path('.git', lock))
    repo.hop('sync')
    t.equal(repo.git('show', 'HEAD:a'), '2')
  })
}
