import t from '../support/tap.js'
import { Sandbox } from '../support/sandbox.js'

function setUp(t) {
  const repo = new Sandbox(t).repo({ 'a.txt': 'a' })
  repo.hop('hooks', 'install', '--agent', 'claude')
  const { hooks } = JSON.parse(repo.read('.claude/settings.local.json'))
  const fire = (event, fields) => {
    const payload = {
      session_id: 's1',
      transcript_path: '/tmp/t.jsonl',
      cwd: repo.root,
      hook_event_name: event,
      ...fields,
    }
    return repo.run('sh', ['-c', hooks[event][0].hooks[0].command], JSON.stringify(payload))
  }
  return {
    repo,
    fire,
    create: (name) => repo.cd(fire('WorktreeCreate', { name }).stdout.trimEnd()),
    remove: ({ root }) => fire('WorktreeRemove', { worktree_path: root }),
  }
}

t.test('each name gets an attempt, whose work can land', async (t) => {
  const { repo, create, remove } = setUp(t)
  const [one, two] = [create('one'), create('two')]
  t.not(one.root, two.root)
  t.equal(create('one').root, one.root)
  one.write({ 'a.txt': 'landed' }).hop('land', '--summary', 'Edit', '--', 'true')
  t.equal(repo.read('a.txt'), 'landed')
  for (const workspace of [one, two, two]) t.equal(remove(workspace).status, 0)
  for (const workspace of [one, two])
    t.not(workspace.exists('') && workspace.run('git', ['hop', 'checkpoint']).status, 0)
})

t.test('removing a worktree keeps work that has not landed', async (t) => {
  const { repo, create, remove } = setUp(t)
  const workspace = create('draft').write({ 'new.txt': 'unlanded' })
  t.match(remove(workspace), { status: 0, stderr: /not landed/ })
  create('draft').hop('land', '--summary', 'Add', '--', 'true')
  t.equal(repo.read('new.txt'), 'unlanded')
})

t.test("a worktree that is not Hop's is left alone, and a failure prints no path", async (t) => {
  const { repo, fire, create, remove } = setUp(t)
  const hops = create('one')
  repo.git('worktree', 'add', '-q', '../theirs')
  remove(repo.cd('../theirs'))
  t.same([repo.exists('../theirs/a.txt'), hops.run('git', ['hop', 'checkpoint']).status], [true, 0])
  t.match(fire('WorktreeCreate', { name: 'x', cwd: repo.env.HOME }), { status: 1, stdout: /^$/ })
})
