import fs from 'node:fs'
import t from '../support/tap.js'
import { AGENT_NAMES } from '../../src/agents/agents.js'
import { wireAgent } from '../../src/agents/wire-agent.js'
import { tryLock } from '../../src/system/lock.js'
import { Sandbox } from '../support/sandbox.js'

const CLAUDE = '.claude/settings.local.json'

/** All that either tool could leave behind, but for objects and Git's own bookkeeping. */
const traces = (repo) => ({
  files: ['.', '../other', '../home'].map((folder) => repo.cd(folder).picture()),
  beside: repo.sh('ls -A ..'),
  stateFolders: repo.sh('find .. -name .hop -o -name .hyperion'),
  inGit: repo.sh("find .git -path '*hop*' -o -path '*hyperion*' -o -name post-checkout"),
  refs: repo.git('for-each-ref'),
  worktrees: repo.git('worktree', 'list'),
  config: repo.read('.git/config'),
  exclude: repo.read('.git/info/exclude'),
  status: repo.git('status', '--porcelain'),
})

t.test('it names the work that would be lost, and with --yes leaves no trace', async (t) => {
  const repo = new Sandbox(t).repo({ 'a.txt': 'a', '.gitignore': `*.db\n${CLAUDE}\n` })
  repo.write({ [CLAUDE]: '{\n  "model": "mine"\n}\n', 'a.txt': 'stashed' }).git('stash')
  repo.write({ '.worktreeinclude': '*.db', 'same.db': 'copy', 'edited.db': 'copy' })
  repo.write({ 'a.txt': 'uncommitted' }).git('worktree', 'add', '-q', '../other')
  const before = traces(repo)

  for (const agent of AGENT_NAMES) await wireAgent({ cwd: repo.root, env: repo.env }, agent)
  repo.hop('hooks', 'install')
  repo.hop('hooks', 'install', '--agent', 'claude')
  repo.git('config', 'hop.teardown', `echo "$HOP_AGENT" >> ${repo.path('.git/torn-down')}`)
  const workspace = repo.cd(repo.hop('begin', '--name', 'mine', '--agent', 'me', 'x').workspace)
  workspace.write({ 'new.txt': 'only staged' }).git('add', '.')
  workspace.write({ 'new.txt': 'only here', 'edited.db': 'EDIT' })
  for (const place of [repo, repo.cd('../other'), workspace]) place.hyperion('checkpoint')
  repo.git('pack-refs', '--all')

  const refused = repo.json('hop', 'uninstall')
  t.match(refused, { status: 23, error: { code: 'would_lose_work', next: '--yes' } })
  t.same(refused.data.lost, [
    "the work of the open attempt 'mine', which has not landed",
    "what is staged in the open attempt 'mine'",
    "the ignored files of the open attempt 'mine': 'edited.db'",
    `1 checkpoint of '${repo.root}'`,
    `1 checkpoint of '${repo.path('../other')}'`,
    `1 checkpoint of '${workspace.root}'`,
  ])
  t.same(repo.hop('uninstall', '--dry-run', '--yes').lost, refused.data.lost)
  t.equal(workspace.read('new.txt'), 'only here')

  const { removed, left } = repo.hop('uninstall', '--yes')
  t.match(removed.join('\n'), 'the setting hop.teardown = echo')
  t.same(left, [])
  t.equal(repo.read('.git/torn-down'), 'me\n')
  t.same(traces(repo), before)
  t.equal(repo.git('hop', 'uninstall'), 'nothing was installed')
  t.equal(repo.run('git', ['fsck', '--no-dangling']).status, 0)
})

t.test('landed work needs no --yes, unless the branch lacks it or a command runs', async (t) => {
  const repo = new Sandbox(t).repo({ 'a.txt': 'a' })
  const workspace = repo.cd(repo.hop('begin', 'x').workspace).write({ 'new.txt': '1' })
  repo.write({ 'staged.txt': '1' }).git('add', '.')
  workspace.hop('land', '--summary', 'Add')
  t.same(repo.hop('uninstall', '-n').lost, ["landings that the branch 'main' does not hold yet"])
  repo.git('rm', '-qf', 'staged.txt')
  repo.hop('sync')
  const lock = tryLock(repo.path('.git/hop/locks/accept'))
  t.match(repo.json('hop', 'uninstall', '--yes'), { status: 23, error: { code: 'in_use' } })
  lock.release()
  t.same(repo.hop('uninstall').lost, [])
  t.equal(repo.git('show', 'HEAD:new.txt'), '1')
  t.notOk(repo.exists('../repo.hop'))
})

t.test('work that appears during a teardown is named too', async (t) => {
  const repo = new Sandbox(t).repo({ 'a.txt': 'a' })
  const workspace = repo.cd(repo.hop('begin', 'x').workspace)
  repo.git('config', 'hop.teardown', 'echo late > late.txt')
  t.match(repo.json('hop', 'uninstall'), { status: 23, data: { lost: ['has not landed'] } })
  t.ok(workspace.exists('late.txt'))
})

t.test("it deletes nothing that is not this repository's, even with damaged records", async (t) => {
  const repo = new Sandbox(t).repo({ 'a.txt': 'a' })
  const workspace = repo.cd(repo.hop('begin', 'x').workspace).write({ 'new.txt': '1' })
  repo.sh('cp -a . ../copy')
  repo.cd('../copy').hop('uninstall', '--yes')
  t.equal(workspace.git('status', '--porcelain'), '?? new.txt', "the original's workspace stays")

  repo.hop('skill', 'install', '--agent', 'claude')
  const skill = '.claude/skills/git-hop/SKILL.md'
  repo.write({ [skill]: 'edited', '../repo.hop/private/notes': 'mine', '../lib/x': 'a sibling' })
  fs.symlinkSync('../../lib', repo.path('../repo.hop/workspaces/lib'))
  repo.sh('rm -f .git/hop/hop.db-*; echo damaged > .git/hop/hop.db')
  t.match(repo.json('hop', 'uninstall'), { status: 23, data: { lost: ['cannot be read'] } })
  t.match(repo.hop('uninstall', '--yes').left, [/repo\.hop' holds files/, /SKILL\.md' was edited/])
  t.equal(
    repo.sh(`cat ${skill} ../lib/x; find ../repo.hop -type f`),
    'editeda sibling../repo.hop/private/notes',
  )
  t.equal(repo.git('worktree', 'list').split('\n').length, 1)
})
