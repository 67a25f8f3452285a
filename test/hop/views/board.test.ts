import fs from 'node:fs'
import t from '../../support/tap.js'
import { hopAt } from '../../support/hop-sdk.js'
import { landed, LINES, propose, setUp, snapshot } from '../../support/landing.js'
import { Sandbox } from '../../support/sandbox.js'

async function working(repo, script: string) {
  const { attempt, workspace } = await hopAt(repo).begin({ prompt: 'a prompt' })
  repo.cd(workspace).sh(script)
  return { id: attempt.id, name: attempt.name, workspace: repo.cd(workspace) }
}

async function rowOf(repo, { id }) {
  return (await hopAt(repo).board()).attempts.find(({ attempt }) => attempt.id === id)
}

t.test('overlaps and conflicts count edits that are in no checkpoint', async (t) => {
  const { repo } = setUp(t)
  const top = await working(repo, 'sed -i 1s/.*/top/ a')
  const bottom = await working(repo, 'sed -i 20s/.*/bottom/ a; echo new >d')
  const clash = await working(repo, 'sed -i 1s/.*/clash/ a')
  const apart = await working(repo, 'echo more >>b')
  t.match(await rowOf(repo, bottom), { stage: 'working', paths: ['a', 'd'], unsaved: ['a', 'd'] })
  t.same((await rowOf(repo, top)).overlaps, [
    { attemptId: bottom.id, name: bottom.name, paths: ['a'], rival: false, conflicts: [] },
    { attemptId: clash.id, name: clash.name, paths: ['a'], rival: false, conflicts: ['a'] },
  ])
  t.same((await rowOf(repo, apart)).overlaps, [])
  t.match(repo.git('hop', 'board'), `! would conflict with ${clash.name} in a`)

  top.workspace.hop('land', '--summary', 'Top')
  t.match(await rowOf(repo, top), { stage: 'landed' })
  t.same((await rowOf(repo, clash)).conflicts, [{ path: 'a', kind: 'contents' }])
  const { conflicts, mergedTree } = await rowOf(repo, bottom)
  t.same(conflicts, [])
  t.equal(bottom.workspace.hop('land', '--summary', 'Bottom').state.tree, mergedTree, 'as forecast')
  const { status, data } = clash.workspace.json('hop', 'land', '--summary', 'Clash')
  t.equal(status, 20, 'as forecast')
  t.same((await rowOf(repo, data.reconciliation.attempt)).conflicts, [
    { path: 'a', kind: 'markers' },
  ])
})

t.test('attempts can conflict without sharing a path', async (t) => {
  const { repo } = setUp(t)
  const file = await working(repo, 'echo 1 >new')
  const folder = await working(repo, 'mkdir new; echo 1 >new/inner')
  t.match((await rowOf(repo, file)).overlaps, [{ attemptId: folder.id, conflicts: [/^new/] }])
  const before = await working(repo, 'sed -i 1s/.*/one/ a')
  landed(repo, 'mv a z')
  const after = await working(repo, 'sed -i 1s/.*/other/ z')
  t.same((await rowOf(repo, before)).overlaps, [
    { attemptId: after.id, name: after.name, paths: [], rival: false, conflicts: ['z'] },
  ])
})

t.test(
  "the forecast knows the user's new commit, directory renames and merge drivers",
  async (t) => {
    const { repo } = setUp(t, {
      a: LINES,
      'dir/x': LINES,
      driven: LINES,
      '.gitattributes': 'driven merge=no\n',
    })
    const edits = await working(repo, 'sed -i 1s/.*/mine/ a')
    const adds = await working(repo, 'echo y >dir/y')
    const renames = await working(repo, 'git mv dir moved')
    const driven = await working(repo, 'sed -i 1s/.*/mine/ driven')
    t.match((await rowOf(repo, adds)).overlaps, [{ attemptId: renames.id, conflicts: ['moved/y'] }])
    repo.sh(
      'sed -i 1s/.*/theirs/ a; sed -i 20s/.*/theirs/ driven; git config merge.no.driver false',
    )
    repo.commit()
    t.match((await rowOf(repo, edits)).conflicts, [{ path: 'a' }])
    t.match((await rowOf(repo, driven)).conflicts, [{ path: 'driven' }])
  },
)

t.test('evidence stops counting once the workspace has moved on', async (t) => {
  const { repo } = setUp(t)
  const attempt = await working(repo, 'echo 1 >new')
  attempt.workspace.json('hop', 'check', '--', 'test', '-f', 'other')
  t.equal((await rowOf(repo, attempt)).verdict, 'failed')
  attempt.workspace.write({ other: '' })
  t.match(await rowOf(repo, attempt), { verdict: null, evidence: [{ on: 'earlier' }] })
  attempt.workspace.hop('check', '--', 'test', '-f', 'other')
  t.match(await rowOf(repo, attempt), { verdict: 'passed', evidence: { length: 1 } })
})

t.test('a workspace in trouble, or finished with work in it, is still shown', async (t) => {
  const { repo } = setUp(t)
  const gone = await working(repo, 'echo 1 >new; git hop checkpoint')
  const nested = await working(repo, 'git init -q inner; git -C inner commit -q --allow-empty -m x')
  const waiting = await working(
    repo,
    'echo 2 >>b; git hop propose --summary B; git hop complete --summary B',
  )
  await working(repo, 'echo 3 >>c; git hop cancel')
  fs.rmSync(gone.workspace.root, { recursive: true })
  const { attempts } = repo.hop('board')
  t.same(
    attempts.map(({ attempt }) => attempt.id),
    [gone.id, nested.id, waiting.id],
  )
  t.match(attempts, [
    { problem: /missing/, paths: ['new'] },
    { problem: /nested/ },
    { stage: 'proposed' },
  ])
  t.equal(repo.json('hop', 'diff', gone.id).error.code, 'workspace_unreadable')
})

t.test("inspection works under others' locks, and changes nothing", async (t) => {
  const repo = new Sandbox(t, { server: true }).repo({ a: LINES, b: 'b\n' })
  const { id, workspace } = propose(repo, 'sed -i 1s/.*/mine/ a')
  landed(repo, 'sed -i 1s/.*/theirs/ a')
  workspace.write({ unsaved: '1\n' })
  repo.sh('touch a; echo edit >>b')
  const indexes = [repo, workspace].map(
    (each) => `${each.git('rev-parse', '--absolute-git-dir')}/index`,
  )
  for (const lock of [...indexes, repo.path('.git/HEAD'), repo.path('.git/refs/heads/main')]) {
    fs.writeFileSync(`${lock}.lock`, '')
  }
  const everything = () => ({
    ...snapshot(repo),
    refs: repo.git('for-each-ref'),
    indexes: indexes.map((file) => fs.statSync(file).mtimeMs),
    workspace: workspace.picture(),
    record: repo.hop('export'),
  })
  const before = everything()
  for (const words of [
    'board',
    'history',
    'graph',
    'state',
    `diff ${id}`,
    'why a:1',
    'compare',
    'report',
  ]) {
    t.equal(repo.run('git', ['hop', ...words.split(' ')]).status, 0, words)
  }
  t.same(
    repo.hop('board'),
    repo.withEnv({ HOP_SERVER: 'off' }).hop('board'),
    'with a server or without',
  )
  t.same(everything(), before)
})
