// A path that cannot be read or written is named and left, and blocks no other.
import t from '../support/tap.js'
import { setUp, UNCHANGED } from '../support/hyperion.js'
import { Sandbox } from '../support/sandbox.js'
import { NOBODY, nobodyCannotRun as skip, PlaceOfNobody } from '../torture/harness/nobody.js'

const FILES = { a: 'a\n', 'd/f': 'f\n', 'd/in/g': 'g\n', '.gitignore': '*.log\n' }

/** `user` is bound by permissions. `root` is the same repository, as a container sees it. */
function asNobody(t, server = true) {
  const sandbox = new Sandbox(t, { server })
  const root = sandbox.repo(FILES)
  root.ok('chown', ['-R', `${NOBODY}:${NOBODY}`, sandbox.dir])
  return { root, user: new PlaceOfNobody(root.root, root.env) }
}

for (const server of [false, true]) {
  const mode = server ? 'with a watcher' : 'with a scan'

  t.test(`another user's files are named and left, ${mode}`, { skip }, async (t) => {
    const { root, user } = asNobody(t, server)
    const first = user.hyperion('checkpoint').checkpointId
    user.sh('echo bad > a; mkdir new; echo x > new/mine')
    root.sh(`mkdir -m 700 new/pgdata; echo 1 > new/pgdata/f; mkdir built; echo 1 > built/out
      (umask 77; echo 1 > key; echo 1 > ignored.log; git init -q clone; chmod 755 clone)`)
    const second = user.hyperion('checkpoint')
    t.same(second.warnings, ["'key', 'new/pgdata' cannot be read, and is not protected"])
    const restored = user.hyperion('rollback', first)
    t.match(restored, { modified: ['a'] })
    t.same(restored.left, [
      { path: 'built/out', reason: 'not_writable' },
      { path: 'clone/.git', reason: 'not_writable' },
      { path: 'key', reason: 'no_access' },
      { path: 'new/pgdata', reason: 'no_access' },
    ])
    t.same([root.read('a'), root.exists('new/mine')], ['a\n', false])

    root.sh(`chown -R ${NOBODY} key new built`)
    const again = user.hyperion('rollback', second.checkpointId)
    t.match(again.warnings, [/'key', 'new\/pgdata' could not be read at the checkpoint/])
    t.same(
      [root.read('new/pgdata/f'), root.read('key'), root.read('a')],
      ['1\n', '1\n', 'bad\n'],
      'what the checkpoint could not see is not taken for new',
    )
  })

  t.test(`the user's own chmod is undone, and redone, ${mode}`, { skip }, async (t) => {
    const { root, user } = asNobody(t, server)
    user.sh('echo key > key; chmod 400 key; echo x > x.log')
    const before = root.picture()
    user.hyperion('checkpoint')
    user.sh(`echo bad | tee a d/in/g; mkdir new; echo x > new/f
      chmod 0 a key .gitignore d/in/g d/in new; chmod 644 d`)
    const locked = root.picture()
    t.match(user.hyperion('rollback', '--dry-run').modified, ['.gitignore', 'a', 'd/'])
    t.strictSame(root.picture(), locked, 'a dry run leaves the modes')
    t.notOk(user.hyperion('rollback').warnings)
    t.strictSame(root.picture(), before)
    user.hyperion('redo')
    t.strictSame(root.picture(), locked, 'what was unreadable was saved, with its mode')
  })
}

t.test('what a killed rollback had unlocked is locked again', { skip }, async (t) => {
  const { root, user } = asNobody(t, false)
  root.write({
    '.git/kill.cjs': `const fs = require('node:fs'), { chmodSync } = fs
      fs.chmodSync = (...args) => { chmodSync(...args); process.kill(process.pid, 'SIGKILL') }`,
  })
  user.hyperion('checkpoint')
  user.sh('chmod 0 a')
  user.run('sh', ['-c', 'NODE_OPTIONS="--require ./.git/kill.cjs" git hyperion rollback'])
  t.equal(root.picture().a, 'file 400 a\n')
  user.hyperion('list')
  t.equal(root.picture().a, 'file 0 a\n')
})

t.test('a locked directory hides no deletion', { skip }, async (t) => {
  const { root, user } = asNobody(t)
  const first = user.hyperion('checkpoint').checkpointId
  user.sh('echo bad | tee d/f d/in/g; chmod 0 d')
  t.match(user.hyperion('status'), { deleted: { length: 0 }, warnings: [/'d' cannot be read/] })
  t.match(user.json('hyperion', 'patch').error, { code: 'no_access', message: /'d'/ })
  const second = user.hyperion('checkpoint').checkpointId
  user.hyperion('rollback', first, '--until', second, '--', 'd')
  t.same([root.read('d/f'), root.picture().d], ['f\n', 'directory 755'])

  user.sh('echo bad | tee d/f d/in/g; chmod 0 d')
  user.hyperion('rollback', first, '--', 'd/f')
  t.same([root.read('d/f'), root.read('d/in/g')], ['f\n', 'bad\n'], 'only the named file')
  t.equal(user.hyperion('doctor').changeSource, 'inotify', 'the watcher is still in use')
})

t.test("undoing a turn's chmod keeps the user's edits in that directory", { skip }, async (t) => {
  const { root, user } = asNobody(t)
  const send = (hook_event_name: string, fields = {}) => {
    const event = { hook_event_name, session_id: 's', prompt_id: 'p', cwd: user.root, ...fields }
    user.ok('git-hyperion', ['hook', '--agent', 'claude'], JSON.stringify(event))
  }
  let calls = 0
  const step = (command: string) => {
    const call = { tool_name: 'Bash', tool_use_id: `t${calls++}`, tool_input: { command } }
    send('PreToolUse', call)
    user.sh(command)
    send('PostToolUse', call)
  }
  send('UserPromptSubmit', { prompt: 'lock it' })
  step('chmod 0 d')
  step('chmod 755 d')
  user.sh('echo mine | tee d/f d/new')
  const before = root.picture()
  step('echo bad > d/in/g; chmod 0 d')
  send('Stop')
  user.hyperion('rollback', '--last-turn')
  t.strictSame(root.picture(), before)
  user.hyperion('redo')
  user.hyperion('rollback', '--last-turn')
  t.strictSame(root.picture(), before, 'and again after a redo')
})

t.test('a file stays a directory while that holds what cannot go', { skip }, async (t) => {
  const { root, user } = asNobody(t)
  user.hyperion('checkpoint')
  user.sh('rm a; mkdir a; echo bad > d/f')
  root.sh('mkdir -m 700 a/volume')
  t.same(user.hyperion('rollback').left, [
    { path: 'a', reason: 'holds_left_path' },
    { path: 'a/volume', reason: 'no_access' },
  ])
  t.equal(root.read('d/f'), 'f\n')
})

t.test('Hop records no unreadable path as a deletion', { skip }, async (t) => {
  const { user } = asNobody(t, false)
  const workspace = user.cd(user.git('hop', 'begin', 'Lock a folder'))
  workspace.sh('echo new > a; chmod 0 d')
  t.match(workspace.json('hop', 'checkpoint'), {
    error: { code: 'no_access', message: "'d' cannot be read" },
  })
  workspace.sh('chmod 755 d')
  workspace.hop('land', '--summary', 'Edit')
  t.equal(user.git('ls-files'), '.gitignore\na\nd/f\nd/in/g')
})

t.test('an untracked folder that cannot be read blocks no landing', { skip }, async (t) => {
  const { root, user } = asNobody(t)
  root.sh('mkdir -m 700 pgdata; echo 1 > pgdata/f')
  const workspace = user.cd(user.git('hop', 'begin', 'Edit'))
  workspace.sh('echo new > a')
  workspace.hop('land', '--summary', 'Edit')
  t.same([root.read('a'), root.read('pgdata/f')], ['new\n', '1\n'])

  workspace.sh('mkdir pgdata; echo 2 > pgdata/f')
  t.not(workspace.json('hop', 'land', '--summary', 'Clash').error?.code, 'unexpected')
  t.equal(root.read('pgdata/f'), '1\n', 'and is not written')
  user.sh('chmod 0 d')
  t.match(user.json('hop', 'capture').error, { code: 'no_access', message: /'d'/ })
})

const NESTINGS = {
  'past the longest path': 'for i in $(seq 30); do d=$(printf %0200d $i); mkdir $d; cd $d; done',
  'without end': 'd=$(printf "n/%.0s" $(seq 1000)); mkdir -p $d; cd $d',
}

for (const [name, script] of Object.entries(NESTINGS)) {
  t.test(`nesting ${name} is named and left`, async (t) => {
    const { repo, workspace } = setUp(t)
    const id = await workspace.snapshot()
    repo.sh(`echo bad > a; mkdir deep; cd deep; echo x > shallow; ${script}; echo 1 > f`)
    await workspace.snapshot()
    t.match(workspace.warnings, [/^'deep\/.{195}…' is nested too deep, and is not protected$/])
    const restored = await workspace.rollback(id)
    t.match(restored, { modified: ['a'], left: [{ reason: 'too_deep' }] })
    t.same(restored.created, ['deep/shallow'])
    repo.sh('rm -r deep')
    t.same(await workspace.reconcile(id), UNCHANGED)
  })
}
