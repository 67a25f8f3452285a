import fs from 'node:fs'
import t from '../support/tap.js'
import { digestOf } from '../../src/hop/store/state-format.js'
import { withDatabase } from '../support/database.js'
import { failure, hopAt, working } from '../support/hop-sdk.js'
import { assertSettled, follow, KILLS, LINES, setUp, snapshot } from '../support/landing.js'
import { pushByHand, subjects, withRemote } from '../support/remotes.js'

const codes = (findings) => findings.map(({ code }) => code)
const loose = (oid) => `.git/objects/${oid.slice(0, 2)}/${oid.slice(2)}`

/** Begins an attempt, runs `script` in its workspace, and proposes, all in this process. */
async function propose(repo, script: string, summary = 'Change') {
  const hop = hopAt(repo)
  const { attempt, workspace } = await hop.begin({ prompt: 'a prompt' })
  repo.cd(workspace).sh(script)
  const { proposal } = await hop.propose({ state: attempt.id, summary })
  return { id: proposal.id, workspace: repo.cd(workspace) }
}

async function landed(repo, script: string) {
  return (await hopAt(repo).land({ state: (await propose(repo, script)).id })).state
}

const doctor = (repo) => hopAt(repo).doctor()
const repair = (repo) => hopAt(repo).doctor({ repair: true })

async function assertFinds(t, repo, expected: string[], exitCode = 1) {
  const error = await failure(doctor(repo))
  t.same(
    [error.code, error.exitCode, codes(error.data.problems)],
    ['unhealthy', exitCode, expected],
  )
  return error
}

async function assertRepairs(t, repo, expected: string[]) {
  await assertFinds(t, repo, expected)
  t.not((await repair(repo)).repaired.length, 0)
  t.same((await doctor(repo)).problems, [])
}

const withHopDatabase = (repo, use) => withDatabase(repo.path('.git/hop/hop.db'), use)

t.test('a project with every kind of state is healthy, also after git gc', async (t) => {
  const { repo, clone } = withRemote(t)
  const hop = hopAt(repo)
  const first = await propose(repo, "sed -i '1s/$/!/' a")
  const last = await propose(repo, "sed -i '20s/$/!/' a")
  await hop.land({ state: first.id })
  await hop.accept({ state: last.id })
  repo.write({ mine: '' }).commit('Mine')
  await hop.undo({ state: first.id })
  repo.write({ 'a\nname': 'edit' })
  await hop.capture()
  pushByHand(clone('other'), 'echo > theirs')
  await hop.pull()
  await hop.cancel({ state: (await propose(repo, 'echo > given-up')).id })
  await hop.gc({ all: true })
  repo.git('gc', '-q', '--prune=now')
  const before = snapshot(repo)
  const { states, backend, ...findings } = await hop.doctor({ repair: true })
  t.match(backend, { name: /^(nodegit|git)$/, reason: /./ })
  t.same(findings, { problems: [], notes: [], repaired: [] })
  t.equal(states, repo.git('for-each-ref', 'refs/hop/states').split('\n').length)
  t.same(snapshot(repo), before)
})

t.test('an empty repository, a partial clone and two worktrees are healthy', async (t) => {
  const { repo, remote, clone } = withRemote(t, null)
  await hopAt(repo).init()
  t.same((await doctor(repo)).problems, [])
  await landed(repo, 'mkdir far; echo far > far/away')
  remote.git('config', 'uploadpack.allowFilter', 'true')
  const partial = clone('partial', '--filter=blob:none', '--sparse')
  await landed(partial, 'echo near > near')
  t.same((await doctor(partial)).problems, [])
  repo.git('worktree', 'add', '-q', '../second')
  await landed(repo.cd('../second'), 'echo > second')
  t.same(codes((await repair(repo)).notes), ['refs_unknown'])
  t.same((await doctor(repo.cd('../second'))).problems, [])
})

t.test('one process repeats all the merges, and one that now differs is noted', async (t) => {
  const { repo } = setUp(t)
  const names = ['line 1', 'line 10', 'line 20']
  const attempts = []
  for (const [at, line] of names.entries())
    attempts.push(await working(repo, `task-${at}`, { a: LINES.replace(line, 'changed') }))
  for (const { id } of attempts) await hopAt(repo).land({ state: id, summary: 'Change' })
  const trace = repo.path('../trace')
  t.same((await doctor(repo.withEnv({ GIT_TRACE: trace }))).notes, [])
  t.equal(fs.readFileSync(trace, 'utf8').match(/merge-tree/g).length, 1)
  repo.write({ '.git/info/attributes': 'a merge=binary\n' })
  t.same(codes((await doctor(repo)).notes), ['merge_differs', 'merge_differs'])
})

t.test('repair rebuilds the refs from the database', async (t) => {
  const { repo } = setUp(t)
  const state = await landed(repo, 'echo > new')
  const refs = () => repo.git('for-each-ref', 'refs/hop')
  const before = refs()
  repo.sh(
    `git update-ref refs/hop/states/${state.id} HEAD~; git update-ref refs/hop/accepted HEAD~`,
  )
  repo.write({ [`.git/refs/hop/states/${state.baseId}`]: '' })
  await assertRepairs(t, repo, ['ref_wrong', 'ref_wrong', 'ref_wrong'])
  t.equal(refs(), before)
  repo.sh('rm -r .git/refs/hop; git hop doctor --repair')
  t.equal(refs(), before)
})

t.test('a changed state or a forged proof is exit 24, and no repair hides it', async (t) => {
  const { repo } = setUp(t)
  const state = await landed(repo, 'echo > new')
  withHopDatabase(repo, (database) => {
    database.exec('DROP TRIGGER states_no_update')
    database.prepare("UPDATE states SET summary = 'Forged' WHERE id = ?").run(state.id)
  })
  await assertFinds(t, repo, ['trigger_missing', 'digest_mismatch'], 24)
  t.match(repo.json('hop', 'doctor', '--repair'), {
    status: 24,
    data: { repaired: [{ code: 'trigger_missing' }] },
  })

  const forgeries = {
    'manifest is wrong': (proof) => ({ ...proof, manifest: [] }),
    'input is not': (proof) => ({ ...proof, inputs: [{ ...proof.inputs[0], state: 'R_0' }] }),
  }
  let real
  for (const [told, forge] of Object.entries(forgeries)) {
    withHopDatabase(repo, (database) => {
      database.exec('DROP TRIGGER states_no_update; DROP TRIGGER proofs_no_update')
      real ??= database.prepare('SELECT body FROM proofs WHERE state_id = ?').pluck().get(state.id)
      const proof = forge(JSON.parse(real))
      const edges = database.prepare(
        'SELECT type, target_id AS target FROM edges WHERE state_id = ?',
      )
      database
        .prepare('UPDATE proofs SET body = ? WHERE state_id = ?')
        .run(JSON.stringify(proof), state.id)
      database
        .prepare('UPDATE states SET summary = ?, digest = ? WHERE id = ?')
        .run(state.summary, digestOf(state, edges.all(state.id), proof), state.id)
    })
    t.match(await failure(repair(repo)), { exitCode: 24, message: told })
  }
})

t.test('lost and corrupt objects are named, with a way on', async (t) => {
  const { repo } = setUp(t)
  const { id, workspace } = await propose(repo, 'mkdir new; echo unique > new/file')
  const object = (name) => repo.path(loose(repo.git('rev-parse', `refs/hop/states/${id}${name}`)))
  for (const file of [object(':new/file'), object(':new'), object('^{tree}')]) {
    const bytes = fs.readFileSync(file)
    fs.rmSync(file)
    t.match((await failure(doctor(repo))).data.problems[0], {
      code: 'objects_missing',
      message: id,
    })
    fs.writeFileSync(file, bytes)
  }
  repo.sh(`cp -f ${loose(repo.git('rev-parse', 'HEAD:b'))} ${object(':new/file')}`)
  follow(repo, (await assertFinds(t, repo, ['objects_missing'])).next, 0)
  t.same((await doctor(repo)).problems, [])
  t.equal(workspace.read('new/file'), 'unique\n')
})

t.test('an accepted commit that is gone is unpinned, and sync makes it anew', async (t) => {
  const { repo } = setUp(t)
  const { state } = await hopAt(repo).accept({ state: (await propose(repo, 'echo > new')).id })
  fs.rmSync(repo.path(loose(state.commit)))
  await assertFinds(t, repo, ['ref_dangling', 'objects_missing'])
  follow(repo, (await failure(repair(repo))).next, 0)
  t.same(codes((await doctor(repo)).notes), ['objects_missing'])
  t.same(subjects(repo), ['Change', 'first'])
  repo.git('fsck')
})

t.test('a damaged database has a way out that keeps all code', async (t) => {
  for (const offset of [0, 20 * 4096]) {
    const { repo } = setUp(t)
    const { id, workspace } = await propose(repo, 'echo work > new')
    withHopDatabase(repo, (database) => database.pragma('wal_checkpoint(TRUNCATE)'))
    const fd = fs.openSync(repo.path('.git/hop/hop.db'), 'r+')
    fs.writeSync(fd, Buffer.alloc(4 * 4096, 0xa5), { position: offset })
    fs.closeSync(fd)
    const error = await assertFinds(t, repo, ['database_damaged'])
    repo.sh('mv .git/hop/hop.db* ~')
    follow(repo, error.next, 0)
    t.same(codes((await repair(repo)).notes), ['refs_unknown', 'tree_unknown'])
    t.same(
      [workspace.read('new'), repo.git('show', `refs/hop/states/${id}:new`)],
      ['work\n', 'work'],
    )
  }
})

t.test('workspaces are linked again in a copy, and the original keeps its own', async (t) => {
  const { repo } = setUp(t)
  const { workspace } = await propose(repo, 'echo work > new')
  repo.sh('mkdir ../both; cp -a ../repo ../repo.hop ../both')
  const copy = repo.cd('../both/repo')
  await assertRepairs(t, copy, ['tree_unlinked'])
  copy.cd(workspace.root.replace(repo.root, copy.root)).hop('land')
  t.same([copy.exists('new'), repo.exists('new')], [true, false])
  t.same((await doctor(repo)).problems, [])
})

t.test('a deleted workspace, a broken spare and an exposed folder are found', async (t) => {
  const { repo } = setUp(t)
  const { workspace } = await propose(repo, 'echo work > new')
  workspace.hop('check', '--', 'true')
  repo.sh(`rm -r ../repo.hop/checks/* ${workspace.root}`)
  const error = await assertFinds(t, repo, ['workspace_broken'])
  t.same(codes(error.data.notes), ['tree_leftover'])
  follow(repo, error.next, 0)
  repo.sh('chmod 755 .git/hop')
  await assertRepairs(t, repo, ['folder_exposed'])
  t.same((await doctor(repo)).notes, [])
})

async function killedAfter(t, step) {
  const { repo } = setUp(t)
  const { id, workspace } = await propose(repo, 'echo landed | tee b c new', 'Landed')
  KILLS[step](repo, id)
  return { repo, workspace }
}

for (const [at, step] of Object.keys(KILLS).entries()) {
  const command = at % 2 ? 'checkpoint' : 'doctor --repair'
  t.test(`killed after ${step}, it passes once '${command}' has run`, async (t) => {
    const { repo, workspace } = await killedAfter(t, step)
    const before = snapshot(repo)
    t.equal((await failure(doctor(repo))).exitCode, 1)
    t.same(snapshot(repo), before, 'looking changes nothing')
    workspace.hop(...command.split(' '))
    t.same((await doctor(repo)).problems, [])
    if (step !== 'the acceptance') assertSettled(t, repo)
  })
}

t.test('repair gives up a rewrite that cannot be finished, and keeps the files', async (t) => {
  const { repo } = await killedAfter(t, 'some files')
  repo.sh('echo "new filter=gone" > .git/info/attributes')
  repo.sh('git config filter.gone.smudge false; git config filter.gone.required true')
  t.equal(repo.json('hop', 'sync').status, 23)
  const files = repo.picture()
  await assertRepairs(t, repo, ['interrupted'])
  t.same(repo.picture(), files)
  repo.sh('rm .git/info/attributes; git hop sync')
  t.same(subjects(repo), ['Landed', 'first'])
  assertSettled(t, repo)
})

t.test('repair keeps both the landing and a commit made from the old index', async (t) => {
  const { repo } = await killedAfter(t, 'the ref')
  repo.sh('rm .git/index.lock; echo mine > mine; git add mine; git commit -qm Mine')
  await assertRepairs(t, repo, ['interrupted'])
  t.same(subjects(repo), ['Landed', 'Mine', 'Landed', 'first'])
  t.equal(repo.sh('git show HEAD:new HEAD:mine'), 'landed\nmine')
  assertSettled(t, repo)
})

t.test("repair leaves another's lock, and says what to do about it", async (t) => {
  const { repo } = await killedAfter(t, 'the ref')
  repo.sh('rm .git/index.lock; echo theirs > .git/index.lock')
  t.match(repo.json('hop', 'doctor', '--repair'), {
    status: 1,
    error: { next: /remove that file/ },
  })
  t.equal(repo.read('.git/index.lock'), 'theirs\n')
  repo.sh('rm .git/index.lock; git hop doctor --repair')
  assertSettled(t, repo)
})
