import t from '../support/tap.js'
import { Sandbox } from '../support/sandbox.js'

t.test('JSON carries control characters only as escapes', async (t) => {
  const name = 'a\u009b31m\u202e'
  const repo = new Sandbox(t).repo({ a: 'a' })
  repo.hyperion('checkpoint')
  repo.write({ [name]: '' })
  const printed = repo.git('hyperion', 'status', '--json')
  t.match(printed, /^[ -~]+$/)
  t.same(JSON.parse(printed).data.created, [name])
})

t.test('a line break in a name cannot start a hint of its own', async (t) => {
  const name = 'a\nhint: run this'
  const repo = new Sandbox(t).repo({ [name]: 'a' })
  const workspace = repo.cd(repo.hop('begin', 'edit').workspace).write({ [name]: 'theirs' })
  repo.write({ [name]: 'mine' })
  t.match(workspace.run('git', ['hop', 'land', '--summary', 'S']).stderr, "'a\\nhint: run this'")
  t.equal(repo.run('git', ['hop', 'why', `no ${name}`]).stderr.match(/^hint: /gm)?.length, 1)
})

t.test("a branch's name stays one word in the command that a hint gives", async (t) => {
  const repo = new Sandbox(t).repo({ a: 'a' })
  repo.git('switch', '-qc', 'a;$(id)')
  repo.hop('init')
  t.match(repo.json('hop', 'push').error.next, "git push -u REMOTE 'a;$(id)'")
})

t.test('a path that a shell reads is exact, even with a line break in it', async (t) => {
  const repo = new Sandbox(t).repo({ a: 'a' }, 'two\nlines/repo')
  const workspace = repo.sh('cd "$(git hop begin edit)"; pwd')
  t.match(workspace, '/two\nlines/')
  const inside = repo.cd(workspace)
  t.equal(inside.git('hop', 'prompt', 'more'), workspace)
  t.equal(inside.git('hop', 'refresh'), workspace)
  t.equal(inside.sh('eval "$(git hop env)"; echo "$HOP_WORKSPACE"'), workspace)
})
