// The Git directory, the checkout and folders in it, each on a mount of its own.
import { spawnSync } from 'node:child_process'
import t from '../support/tap.js'
import { FILES, SDK } from '../support/hyperion.js'
import { propose } from '../support/landing.js'
import { assertMovedWhole, unpackOldStore } from '../support/old-store.js'
import { Place, Sandbox } from '../support/sandbox.js'

const skip = spawnSync('unshare', ['-m', 'true']).status !== 0 && 'needs mount namespaces'
const KILL = `--require "${import.meta.dirname}/../support/kill-at-rename.cjs"`

/** Runs each program with some folders bind-mounted on themselves: one disk, and several mounts. */
function withMounts(repo: Place, folders: string[], env = {}) {
  const mounts = folders.map((folder) => `mount --bind ${folder} ${folder}`).join('; ')
  const place = repo.withEnv(env)
  place.run = (program, args, input) =>
    Place.prototype.run.call(
      place,
      'unshare',
      ['-m', 'sh', '-ec', `${mounts}; exec "$@"`, '-', program, ...args],
      input,
    )
  return place
}

for (const folder of ['.git', 'src']) {
  const setUp = (t) => {
    const plain = new Sandbox(t).repo(FILES).write({ '.env': 'secret' })
    const repo = withMounts(plain, [folder])
    const before = repo.picture()
    repo.sh('git hyperion checkpoint; echo z | tee a src/c .env; rm b; ln -s c src/link')
    const killedAt = (when: string, path: string, ...args: string[]) => {
      const env = { NODE_OPTIONS: KILL, [`KILL_${when}_RENAME`]: repo.path(path) }
      t.equal(withMounts(plain, [folder], env).run('git-hyperion', args).status, null, 'killed')
    }
    return { repo, before, killedAt }
  }

  t.test(`with ${folder} on another mount, files and repositories move`, { skip }, async (t) => {
    const { repo, before } = setUp(t)
    repo.sh('git init -q src/lib; echo x > src/lib/file; git init -q lib')
    const after = repo.picture()
    const { movedAside } = repo.hyperion('rollback')
    t.strictSame(repo.picture(), before)
    t.equal(repo.cd(movedAside.at(-1).to).read('file'), 'x\n')
    repo.hyperion('redo')
    t.strictSame(repo.picture(), after)
    t.ok(repo.exists('src/lib/.git/HEAD') && repo.exists('lib/.git/HEAD'))
  })

  t.test(`with ${folder} on another mount, a kill leaves no stray file`, { skip }, async (t) => {
    const { repo, before, killedAt } = setUp(t)
    killedAt('BEFORE', 'src/c', 'rollback')
    const strays = () => Object.keys(repo.picture()).filter((path) => path.includes('.hop-tmp'))
    t.notSame(strays(), [])
    t.notMatch(repo.git('status', '--porcelain'), 'hop-tmp')
    repo.hyperion('list')
    t.same(strays(), [])
    repo.hyperion('gc')
    t.strictSame(repo.picture(), before)
  })
}

t.test('a repository that was stopped between two mounts arrives', { skip }, async (t) => {
  const repo = withMounts(new Sandbox(t).repo(FILES), ['.git'])
  repo.sh('git hyperion checkpoint; git init -q lib; echo x > lib/file')
  const after = repo.picture()
  // The copy is what fails here, after the repository has left its place.
  const withoutCopy = 'mount --bind /bin/false /bin/cp; ! git-hyperion "$0"'
  repo.ok('sh', ['-ec', withoutCopy, 'rollback'])
  t.notOk(repo.exists('lib'))
  repo.hyperion('gc')
  t.equal(repo.git('status', '--porcelain'), '')
  repo.ok('sh', ['-ec', withoutCopy, 'redo'])
  repo.hyperion('gc')
  t.strictSame(repo.picture(), after)
  t.ok(repo.exists('lib/.git/HEAD'))
})

t.test('a full disk under the tree shows before any file is touched', { skip }, async (t) => {
  const repo = new Sandbox(t).repo({ a: 'a' })
  const script = `mkdir small; mount -t tmpfs -o size=1m none small
    head -c 600000 /dev/urandom > small/data; git hyperion checkpoint > /dev/null
    echo edited > a; echo edited > small/data; head -c 600000 /dev/zero > small/filler.log
    git hyperion --json rollback | grep -o disk_full; cat a small/data; ls -A small`
  t.equal(
    repo.ok('unshare', ['-m', 'sh', '-ec', script]),
    'disk_full\nedited\nedited\ndata\nfiller.log',
  )
})

t.test('a landing is written with the Git directory on another mount', { skip }, async (t) => {
  const plain = new Sandbox(t).repo(FILES)
  const { id } = propose(plain, 'echo landed | tee a src/new')
  t.equal(withMounts(plain, ['.git']).hop('land', id).sync.status, 'synced')
  t.same([plain.read('src/new'), plain.git('status', '--porcelain', '--ignored')], ['landed\n', ''])
})

t.test('with the Git directory on another disk, edits are seen at once', { skip }, async (t) => {
  const repo = new Sandbox(t).repo({ a: '1' })
  const script = `mv .git ../git; mkdir .git; mount -t tmpfs none .git; cp -a ../git/. .git
    for n in 2 3 4; do git hyperion checkpoint > /dev/null; printf $n > a; git hyperion rollback > /dev/null; cat a; done`
  t.equal(repo.ok('unshare', ['-m', 'sh', '-ec', script]), '111')
})

t.test('a store of format 1 moves to another mount', { skip }, async (t) => {
  const repo = withMounts(unpackOldStore(new Sandbox(t).repo()), ['.git'])
  t.doesNotThrow(() => assertMovedWhole(repo))
})

/** Runs a script with `../outside` mounted on the file `my file`. */
function withMountedFile(t, script: string, env = {}) {
  const repo = new Sandbox(t).repo({ ...FILES, 'my file': 'one\n' })
  const mount = `cp 'my file' ../outside; mount --bind ../outside 'my file'`
  return repo.withEnv(env).ok('unshare', ['-m', 'sh', '-ec', `${mount}; ${script}`])
}

t.test('a mounted file is saved, and then written in place', { skip }, async (t) => {
  const script = `git hyperion checkpoint >&2; echo a longer text | tee a > 'my file'; chmod 600 'my file'
    for command in rollback redo; do git hyperion $command >&2; cat a ../outside; stat -c %a ../outside; done`
  t.equal(withMountedFile(t, script), 'a\none\n644\na longer text\na longer text\n600')
})

t.test('a watcher sees a write to a mounted file', { skip }, async (t) => {
  const program = `const workspace = new (require('${SDK}').HyperionWorkspace)('.')
    workspace.snapshot().then(async () => {
      fs.writeFileSync('../outside', 'two')
      console.log(...(await workspace.status()).modified)
      await workspace.dispose()
    })`
  t.equal(withMountedFile(t, 'node -e "$PROGRAM"', { PROGRAM: program }), 'my file')
})

for (const [name, script] of Object.entries({
  'is read-only': `git hyperion checkpoint; echo two > ../outside; mount -o remount,bind,ro 'my file'`,
  'would have to go': 'git hyperion checkpoint; touch new; mount --bind ../outside new',
})) {
  t.test(`a mounted file that ${name} is refused before any write`, { skip }, async (t) => {
    const rest = `echo edited > a; git hyperion --json rollback | grep -o mount_point; cat a
      git hyperion rollback -- a >&2; cat a`
    t.equal(withMountedFile(t, `(${script}) >&2; ${rest}`), 'mount_point\nedited\na')
  })
}

t.test(
  "a workspace in a lower layer of a container's image can be removed",
  { skip },
  async (t) => {
    const sandbox = new Sandbox(t)
    const repo = sandbox.at(`${sandbox.dir}/image/repo`).write(FILES)
    repo.git('init', '-q')
    repo.commit('first')
    repo.cd(repo.hop('begin', 'a task').workspace).hop('cancel')
    const script = `cd ../..; mkdir upper work
    mount -t overlay none -o lowerdir=image,upperdir=upper,workdir=work image || exit 77
    cd image/repo; git hop gc --all >&2; git worktree list | wc -l
    git hop begin next >&2; git worktree list | wc -l; git fsck >&2`
    const { status, stdout, stderr } = repo.run('unshare', ['-m', 'sh', '-ec', script])
    if (status === 77) return t.pass('needs overlayfs', { skip: true })
    t.same([status, stdout.trim()], [0, '1\n2'], stderr)
  },
)
