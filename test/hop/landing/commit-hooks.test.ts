import t from '../../support/tap.js'
import { capture } from '../../../src/hop/commands/capture.js'
import { landApproved } from '../../../src/hop/commands/land.js'
import { sync } from '../../../src/hop/commands/sync.js'
import { undo } from '../../../src/hop/commands/undo.js'
import { assertSettled, LINES, projectOf, setUp } from '../../support/landing.js'
import { hook, TOKEN, withRemote } from '../../support/remotes.js'
import {
  failure,
  findings,
  landIn,
  landTask,
  reconcile,
  refreshIn,
  task,
} from '../../support/tasks.js'

/** Rewrites each staged file, as lint-staged runs a formatter. */
const FORMAT = `for f in $(git diff --cached --name-only --diff-filter=d); do
  sed -i 's/edit/EDIT/' $f; git add $f; done`

t.test('a hook sees the refs and settings, and changes none of them', async (t) => {
  const { repo } = withRemote(t)
  repo.sh('git remote set-head origin main; git branch other; git config hop.autoPush false')
  repo.git('remote', 'add', 'beside', '../remote.git')
  hook(
    repo,
    '.git/hooks/pre-commit',
    `set -e; git rev-parse other origin/HEAD @{u}; git ls-remote beside
    git stash -q; git stash apply -q --index
    git branch -qD other; git tag v1; git config my.setting 1; git commit -qnm mine; git gc -q --prune=now`,
  )
  const workspace = await task(repo, 'echo x > b')
  const outside = () =>
    repo.sh('git for-each-ref | grep -v "refs/hop\\|heads/main"; cat .git/config')
  const before = outside()
  const { notes } = await landIn(workspace)
  t.equal(outside(), before)
  t.same(repo.git('log', '--format=%s').split('\n'), ['Change', 'first'])
  t.match(notes, [/a hook wrote .*'refs\/tags\/v1'/])
  t.same(await findings(repo), [])
})

t.test(
  'what a hook stages is a derived proposal, checked, proven and undone with the rest',
  async (t) => {
    const { repo } = setUp(t)
    hook(repo, '.git/hooks/pre-commit', 'cksum b > SUMS; git add SUMS; touch litter; echo x > c')
    const command = ['sh', '-c', 'test -e SUMS && ! test -e litter && grep -q c c']
    const { state, proposal, evidence, notes } = await landTask(repo, 'echo x > b', { command })
    t.equal(evidence.tree, state.tree)
    t.match(notes, [/changed 'SUMS', and that is part/, /changed 'c' and did not stage/])
    const project = await projectOf(repo)
    const [derived] = project.states.withEdgeTo('derives', proposal.id)
    t.match(derived, { kind: 'proposal', tree: state.tree })
    t.match(project.states.proofOf(state.id).inputs[1], {
      kind: 'hook',
      baseTree: proposal.tree,
      state: derived.id,
    })
    for (const view of [['graph'], ['board'], ['state', derived.id], ['why', 'SUMS']])
      repo.git('hop', ...view)
    assertSettled(t, repo)
    await undo(project, { noVerify: true })
    t.same([repo.exists('SUMS'), repo.read('b')], [false, 'b\n'])
    repo.git('gc', '-q', '--prune=now')
    t.same(await findings(repo), [])
  },
)

t.test("a proposal's rules hold for what a hook stages", async (t) => {
  const { repo, remote } = withRemote(t, { '.gitignore': '.env\n', '.worktreeinclude': '.env\n' })
  repo.write({ '.env': 'private\n' }).git('config', 'hop.maxFileSize', '1k')
  const workspace = await task(repo)
  const landWith = (script) => {
    hook(repo, '.git/hooks/pre-commit', script)
    workspace.sh('echo more >> file')
    return landIn(workspace)
  }
  t.match(await failure(landWith('seq 1000 > big; git add big')), { code: 'file_too_large' })
  const nest = 'git init -q in; git -C in commit -q --allow-empty -m x; git add in'
  t.match(await failure(landWith(nest)), { code: 'nested_repository' })
  await landWith('git add -f .env')
  t.notMatch(repo.git('ls-files'), /^\.env/m)
  t.equal(repo.run('git', ['cat-file', '-e', repo.git('hash-object', '.env')]).status, 1, 'no blob')
  const { publication } = await landWith(`echo ${TOKEN} > token; git add token`)
  t.equal(publication.reason, 'secret_detected')
  t.notMatch(remote.git('ls-tree', 'main'), /token/)
})

t.test("an attempt's later work does not conflict with what a hook made of it", async (t) => {
  const { repo } = setUp(t)
  hook(repo, '.git/hooks/pre-commit', FORMAT)
  const line = (number, text) => `sed -i '${number}s/.*/${text}/' a`
  const workspace = await task(repo, `${line(2, 'edit 1')}; echo edit > b; echo edit > c`)
  await landTask(repo, line(20, 'before'))
  await landIn(workspace)
  await landTask(repo, line(15, 'between'))
  workspace.sh(`${line(2, 'edit 2')}; ${line(8, 'edit 2')}`)
  await landIn(workspace)
  workspace.sh(`${line(3, 'edit 3')}; rm b`)
  await landIn(workspace)
  const changed = { 2: 'EDIT 2', 3: 'EDIT 3', 8: 'EDIT 2', 15: 'between', 20: 'before' }
  const expected = LINES.replace(/line (\d+)/g, (text, number) => changed[number] ?? text)
  t.same([repo.read('a'), repo.exists('b'), repo.read('c')], [expected, false, 'EDIT\n'])
  t.same(await findings(repo), [])

  workspace.sh('echo edit again > c')
  t.same((await refreshIn(workspace)).conflicts, [], 'nor does a refresh')
  await landIn(workspace)
  await landTask(repo, 'echo theirs > c')
  workspace.sh('echo mine > c')
  t.match((await reconcile(workspace)).error.data.conflicts, [{ path: 'c' }], "another's edit does")
})

t.test('in a batch, each member has its own derived proposal', async (t) => {
  const { repo } = setUp(t)
  hook(repo, '.git/hooks/pre-commit', FORMAT)
  hook(repo, '.git/hooks/post-commit', 'git rev-parse HEAD >> $HOME/ran')
  const workspaces = [await task(repo, 'echo edit > b'), await task(repo, 'echo edit > c')]
  const approved = workspaces.map((workspace) => ({
    state: workspace.hop('propose', '--summary', 'Edit').proposal.id,
    command: ['sh', '-c', '! grep edit b c'],
  }))
  const results = await landApproved(await projectOf(repo), approved)
  t.match(results, [{ value: { notes: [/'b'/] } }, { value: { notes: [/'c'/] } }])
  t.equal(
    repo.read('../home/ran'),
    `${repo.git('rev-parse', 'HEAD')}\n`,
    'post-commit sees the tip',
  )
  t.same([repo.read('b'), repo.read('c'), await findings(repo)], ['EDIT\n', 'EDIT\n', []])
})

t.test("a hook formats captured edits in the user's checkout too", async (t) => {
  const { repo } = setUp(t)
  await task(repo)
  hook(repo, '.git/hooks/format', FORMAT)
  hook(repo, '.git/hooks/pre-commit', '.git/hooks/format')
  await capture(await projectOf(repo.write({ b: 'edit\n' })))
  t.equal(repo.read('b'), 'EDIT\n')
  assertSettled(t, repo)
})

t.test(
  "the idle hooks of husky and Git LFS cost no worktree, and husky's real ones run",
  async (t) => {
    const { repo } = setUp(t, { '.gitignore': '.husky/_\n' })
    hook(repo, '.husky/_/post-commit', 'command -v git-lfs || exit 2\ngit lfs post-commit "$@"')
    hook(repo, '.husky/_/pre-commit', '. "$(dirname "$0")/h"')
    repo.write({ '.husky/_/h': 'sh .husky/pre-commit' }).git('config', 'core.hooksPath', '.husky/_')
    await landTask(repo, 'echo x > b')
    t.notMatch(repo.git('worktree', 'list'), /integration/)
    t.equal((await failure(landTask(repo, 'echo false > .husky/pre-commit'))).code, 'hook_failed')
  },
)

t.test('post-commit runs once, on the commit, and never while the push is held', async (t) => {
  const { repo } = withRemote(t)
  hook(repo, '.git/hooks/post-commit', 'git rev-parse HEAD >> $HOME/ran; echo said; exit 1')
  const workspace = await task(repo, 'echo 1 > b')
  const { state, notes } = await landIn(workspace)
  t.same(notes, ["the 'post-commit' hook failed\nsaid"])
  await landIn(workspace)
  await sync(await projectOf(repo))
  t.equal((await landTask(repo, `echo ${TOKEN} > b`)).publication.status, 'held')
  repo.git('branch', '--unset-upstream')
  t.match((await landTask(repo, 'echo 2 > c')).notes, [/was not run/], 'nor with no upstream')
  t.equal(repo.read('../home/ran'), `${state.commit}\n`)
})

t.test('post-commit cannot push captured edits where there is no upstream', async (t) => {
  const { repo } = withRemote(t)
  repo.sh('git branch --unset-upstream; git config hop.rootEdits capture')
  hook(repo, '.git/hooks/post-commit', 'git push origin HEAD')
  const workspace = await task(repo, 'touch c')
  repo.write({ b: 'private\n' })
  t.match((await landIn(workspace)).notes, [/was not run/])
})

t.test("reference-transaction hears of the user's branch alone", async (t) => {
  const { repo } = setUp(t)
  hook(repo, '.git/hooks/reference-transaction', '[ $1 != committed ] || grep refs/ >> $HOME/refs')
  const old = repo.git('rev-parse', 'HEAD')
  const { state } = await landTask(repo, 'echo x > b')
  t.equal(repo.read('../home/refs'), `${old} ${state.commit} refs/heads/main\n`)
})

t.test('a landing that is killed in a hook leaves nothing in the way', async (t) => {
  const { repo } = setUp(t)
  hook(repo, '.git/hooks/pre-commit', 'if mkdir $HOME/once; then kill -9 $(cat $HOME/pid); fi')
  const workspace = await task(repo, 'echo x > b')
  t.equal(
    workspace.run('sh', ['-c', 'echo $$ > $HOME/pid; exec git-hop land --summary X']).status,
    null,
  )
  await landIn(workspace)
  t.same([repo.read('b'), await findings(repo)], ['x\n', []])
  t.equal(repo.git('worktree', 'list').match(/integration/g).length, 1)
})

t.test(
  'an unlocked git-crypt repository works, and commits no plain text',

  async (t) => {
    const { repo } = setUp(t)
    repo.sh("git-crypt init; echo 'vault* filter=git-crypt' > .gitattributes; echo hidden > vault")
    repo.commit()
    hook(repo, '.git/hooks/pre-commit', 'cp vault vault.copy; git add vault.copy')
    await landTask(repo, 'grep -q hidden vault; echo more >> vault', {
      command: ['grep', '-q', 'more', 'vault.copy'],
    })
    t.same([repo.read('vault'), repo.read('vault.copy')], ['hidden\nmore\n', 'hidden\nmore\n'])
    t.notMatch(repo.git('cat-file', '--batch-all-objects', '--batch'), /hidden/)
    assertSettled(t, repo)
  },
)
