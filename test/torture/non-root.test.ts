// Root may write anywhere, and so hides every fault of permission.
import t from '../support/tap.js'
import { propose } from '../support/landing.js'
import { Sandbox } from '../support/sandbox.js'
import { assertGitIsSound, assertNoLock } from './harness/health.js'
import { isRoot, NOBODY, nobodyCannotRun, PlaceOfNobody } from './harness/nobody.js'

const skip = isRoot && nobodyCannotRun

function setUp(t) {
  const sandbox = new Sandbox(t)
  const repo = sandbox.repo({ a: 'a\n', 'dir/b': 'b\n', 'dir/deep/c': 'c\n' })
  if (!isRoot) return repo
  repo.ok('chown', ['-R', `${NOBODY}:${NOBODY}`, sandbox.dir])
  return new PlaceOfNobody(repo.root, repo.env)
}

t.test('read-only files and directories are rolled back and redone', { skip }, async (t) => {
  const repo = setUp(t)
  repo.sh('chmod 444 a dir/b; chmod 555 dir/deep')
  const before = repo.picture()
  repo.hyperion('checkpoint')
  repo.sh(`chmod -R u+w .; echo x > a; rm -r dir/deep; echo x > dir/b; mkdir -p new/in
    echo x > new/in/f; chmod -R a-w a dir new`)
  const attempt = repo.picture()
  repo.hyperion('rollback')
  t.same(repo.picture(), before)
  repo.hyperion('redo')
  t.same(repo.picture(), attempt)
})

t.test(
  'a landing goes into read-only files and directories, which stay so',
  { skip },
  async (t) => {
    const repo = setUp(t)
    const { id, workspace } = propose(
      repo,
      'echo x > a; echo x > dir/b; echo x > dir/new; chmod 555 dir',
    )
    repo.sh('chmod 444 a; chmod 555 dir')
    t.equal(
      repo.hop('land', id, '--', 'sh', '-c', 'mkdir -p out/in; chmod -R a-w out').sync.status,
      'synced',
    )
    t.same(
      [repo.read('a'), repo.read('dir/new'), repo.picture().dir],
      ['x\n', 'x\n', 'directory 555'],
    )
    workspace.hop('complete', '--summary', 'Done')
    t.equal(
      repo.hop('land', propose(repo, 'echo y > dir/b').id, '--', 'true').sync.status,
      'synced',
    )
    repo.hop('gc', '--all')
    t.same(repo.hop('doctor').problems, [])
  },
)

const LOCKED = [
  '.',
  '.git',
  '.git/objects',
  '.git/refs/heads',
  '.git/logs',
  '.git/hop',
  '.hyperion',
  '.git/hyperion',
]

for (const path of LOCKED) {
  t.test(`with '${path}' read-only, nothing is lost, and a retry works`, { skip }, async (t) => {
    const repo = setUp(t)
    const { id } = propose(repo, 'echo landed > a')
    repo.hyperion('checkpoint')
    repo.sh('echo attempt > dir/b; git add dir')
    const whileLocked = (tool, ...args: string[]) => {
      repo.sh(`chmod ${path === '.' ? '' : '-R'} a-w ${path}`)
      const { error } = repo.json(tool, ...args)
      t.not(error?.code, 'unexpected', `${args[0]}: ${error?.message ?? 'done'}`)
      repo.sh(`chmod -R u+w ${path}`)
      repo[tool](...args)
    }
    whileLocked('hyperion', 'rollback')
    t.equal(repo.read('dir/b'), 'b\n')
    whileLocked('hop', 'land', id)
    t.same([repo.git('show', 'HEAD:a'), repo.git('status', '--porcelain')], ['landed', ''])
    repo.hyperion('redo', '--files-only')
    t.equal(repo.read('dir/b'), 'attempt\n')
    assertNoLock(repo)
    assertGitIsSound(repo, 'afterwards')
  })
}
