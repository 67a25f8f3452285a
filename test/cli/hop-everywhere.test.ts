// One tour through every command of `git hop` ends the same, however and wherever it is called.
import fs from 'node:fs'
import t from '../support/tap.js'
import { repositoryCommands } from '../support/hop-commands.js'
import { LINES } from '../support/landing.js'
import { pushByHand, subjects, withRemote } from '../support/remotes.js'
import type { Place, Sandbox } from '../support/sandbox.js'

interface Way {
  server?: boolean
  linked?: boolean
  /** Runs `git …` for the checkout `place`. */
  git(place: Place, args: string[], sandbox: Sandbox): string
  /** How `src/a` is named there. */
  path?: string
}

const WAYS: Record<string, Way> = {
  'without the server, through git -C into a subdirectory': {
    git: (place, args, { dir }) => place.cd(dir).git('-C', place.path('src'), ...args),
    path: 'a',
  },
  'in a linked worktree, killing the server after each command': {
    server: true,
    linked: true,
    git(place, args, sandbox) {
      const output = place.git(...args)
      sandbox.killServers()
      return output
    },
  },
  "with the server, from a subdirectory, through GIT_DIR and another's index": {
    server: true,
    path: 'a',
    git(place, args, { dir }) {
      const GIT_DIR = place.git('rev-parse', '--absolute-git-dir')
      const env = { GIT_DIR, GIT_WORK_TREE: place.root, GIT_INDEX_FILE: `${dir}/other-index` }
      return place
        .cd('src')
        .withEnv(env)
        .git(...args)
    },
  },
}

const commands = await repositoryCommands()

for (const [name, way] of Object.entries(WAYS)) {
  t.test(name, async (t) => {
    const { sandbox, remote, repo, clone } = withRemote(t, { 'src/a': LINES, 'src/b': 'b\n' })
    const other = clone('other')
    if (way.server) delete sandbox.env.HOP_SERVER
    if (way.linked) repo.sh('git switch -q --detach; git worktree add -q ../linked main')
    const root = way.linked ? repo.cd('../linked') : repo
    const used = new Set<string>()
    const hop = (place: Place, ...args: string[]) => {
      used.add(args[0])
      return JSON.parse(way.git(place, ['hop', '--json', ...args], sandbox)).data
    }
    const shows = (place: Place, args: string[], text: string) =>
      t.match(JSON.stringify(hop(place, ...args)), text, args.join(' '))
    const { path = 'src/a' } = way

    hop(root, 'init')
    hop(root, 'hooks', 'install')
    const first = root.cd(hop(root, 'begin', '--agent', 'ann', 'edit the top').workspace)
    const second = root.cd(hop(root, 'begin', 'edit the bottom').workspace)
    first.sh('sed -i 1s/.*/top/ src/a')
    const saved = hop(first, 'checkpoint').state.id
    first.sh('rm src/a; echo > junk')
    hop(first, 'restore', saved.slice(0, 8))
    t.equal(root.cd(hop(first, 'prompt', 'and test it').workspace).root, first.root)
    // The check makes a repository of its own, which must not turn out to be ours.
    const check = [
      '--',
      'sh',
      '-c',
      'grep top src/a && cd $(mktemp -d ~/XXXX) && git init -q && git commit -qm Stray --allow-empty',
    ]
    t.equal(hop(first, 'check', ...check).evidence.exitCode, 0)
    const { proposal } = hop(first, 'propose', '--summary', 'Top')
    shows(first, ['env'], `"HOP_ROOT":"${root.root}"`)
    t.equal(hop(root, 'path', 'edit-top').workspace, first.root)
    t.same(hop(root, 'approve', '--all').landed, [])
    shows(first, ['diff'], '+top')
    shows(first, ['state'], proposal.id)
    shows(root, ['board'], 'edit the bottom')
    t.equal(hop(first, 'branch', 'topic', '--push').publication.status, 'current')
    t.match(hop(first, 'land', ...check), {
      evidenceReused: true,
      publication: { status: 'current' },
    })
    t.equal(hop(first, 'complete', '--summary', 'Done').workspace, null)

    second.sh('sed -i 20s/.*/bottom/ src/a')
    hop(second, 'refresh')
    hop(second, 'accept', '--summary', 'Bottom')
    t.equal(hop(root, 'status').sync.status, 'behind')
    t.equal(hop(root, 'sync').status, 'synced')
    t.equal(hop(root, 'sync-git').status, 'current')
    hop(second, 'cancel')
    hop(root, 'undo')

    root.sh('echo captured >> src/a; echo kept >> src/b')
    t.same(hop(root, 'capture', '--summary', 'Mine', '--', path).paths, ['src/a'])
    t.equal(hop(root, 'push').publication.status, 'current')
    pushByHand(other, 'echo > theirs')
    t.equal(hop(root, 'pull').how, 'fast_forward')

    shows(
      root,
      ['run', '-n', '2', 'try twice', '--', 'sh', '-c', 'echo $HOP_PORT > rival'],
      'rival',
    )
    shows(root, ['compare'], 'rival')
    shows(root, ['why', `${path}:1`], 'edit the top')
    shows(root, ['history'], 'Bottom')
    shows(root, ['graph'], proposal.id)
    shows(root, ['export'], 'and test it')
    shows(root, ['report'], 'try twice')
    t.equal(hop(root, 'gc', '--all').parked.length, 2)
    t.match(hop(root, 'doctor'), { problems: { length: 0 }, notes: { length: 0 } })
    t.same(hop(root, 'status').edits, ['src/b'])
    t.ok(hop(root, 'uninstall', '--dry-run').lost.length > 0, 'the rivals have not landed')
    hop(root, 'server', 'stop')

    t.same([...used].sort(), commands, 'every command is tried')
    t.same(subjects(root, 'HEAD'), ['Theirs', 'Mine', 'Revert "Bottom"', 'Bottom', 'Top', 'first'])
    t.equal(root.read('src/a'), `${LINES.replace('line 1', 'top')}captured\n`)
    t.equal(root.git('status', '--porcelain'), ' M src/b')
    t.equal(root.git('rev-parse', 'refs/hop/accepted'), remote.git('rev-parse', 'main'))
    t.same(subjects(remote, 'topic'), ['Top', 'first'])
    t.notOk(fs.existsSync(`${sandbox.dir}/other-index`))
    t.equal(repo.exists('.git/hop'), !way.linked)
    root.git('fsck')
  })
}

t.test('a workspace finds a root that only GIT_DIR and GIT_WORK_TREE select', async (t) => {
  const { sandbox, remote, clone } = withRemote(t)
  delete sandbox.env.HOP_SERVER
  const bare = clone('dotfiles.git', '--bare')
  bare.sh('mkdir ../files; git config branch.main.remote origin; git config branch.main.merge main')
  const root = bare.cd('../files').withEnv({ GIT_DIR: bare.root, GIT_WORK_TREE: '.' })
  root.git('checkout', '-qf', 'main')
  const workspace = bare.cd(root.hop('begin', 'a prompt').workspace).write({ new: 'new\n' })
  workspace.hop('propose', '--summary', 'New')
  t.equal(workspace.hop('land', '--', 'test', '-e', 'new').publication.status, 'current')
  t.same([root.read('new'), root.git('status', '--porcelain')], ['new\n', ''])
  t.same(subjects(remote), ['New', 'first'])
  t.same(root.hop('doctor').problems, [])
})
