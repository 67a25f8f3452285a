import fs from 'node:fs'
import t from '../support/tap.js'
import { HopProject } from '../../src/index.js'
import { digestOf } from '../../src/hop/store/state-format.js'
import { withDatabase } from '../support/database.js'
import {
  assertRefused,
  assertSettled,
  follow,
  KILLS,
  landed,
  propose,
  setUp,
  snapshot,
} from '../support/landing.js'
import { landing, pushByHand, subjects, withRemote } from '../support/remotes.js'

const codes = (findings) => findings.map(({ code }) => code)
const loose = (oid) => `.git/objects/${oid.slice(0, 2)}/${oid.slice(2)}`

function assertFinds(t, repo, expected: string[], status = 1) {
  const result = repo.json('hop', 'doctor')
  assertRefused(t, result, 'unhealthy', status)
  t.same(codes(result.data.problems), expected)
  return result
}

function assertRepairs(t, repo, expected: string[]) {
  assertFinds(t, repo, expected)
  t.not(repo.hop('doctor', '--repair').repaired.length, 0)
  t.same(repo.hop('doctor').problems, [])
}

const withHopDatabase = (repo, use) => withDatabase(repo.path('.git/hop/hop.db'), use)

t.test('a project with every kind of state is healthy, also after git gc', async (t) => {
  const { repo, clone } = withRemote(t)
  const [first, last] = ['1s/$/!/', '20s/$/!/'].map((edit) => propose(repo, `sed -i '${edit}' a`))
  repo.hop('land', first.id)
  repo.hop('accept', last.id)
  repo.write({ mine: '' }).commit('Mine')
  repo.hop('undo', first.id)
  repo.write({ 'a\nname': 'edit' }).hop('capture')
  pushByHand(clone('other'), 'echo > theirs')
  repo.hop('pull')
  propose(repo, 'echo > given-up').workspace.hop('cancel')
  repo.sh('git hop gc --all; git gc -q --prune=now')
  const before = snapshot(repo)
  const hop = new HopProject({ cwd: repo.root, env: repo.env, watch: false })
  const { states, backend, ...findings } = await hop.doctor({ repair: true })
  t.match(backend, { name: /^(nodegit|git)$/, reason: /./ })
  t.same(findings, { problems: [], notes: [], repaired: [] })
  t.equal(states, repo.git('for-each-ref', 'refs/hop/states').split('\n').length)
  t.same(snapshot(repo), before)
})

t.test('an empty repository, a partial clone and two worktrees are healthy', async (t) => {
  const { repo, remote, clone } = withRemote(t, null)
  repo.hop('init')
  t.same(repo.hop('doctor').problems, [])
  landing(repo, 'mkdir far; echo far > far/away')
  remote.git('config', 'uploadpack.allowFilter', 'true')
  const partial = clone('partial', '--filter=blob:none', '--sparse')
  landing(partial, 'echo near > near')
  t.same(partial.hop('doctor').problems, [])
  repo.git('worktree', 'add', '-q', '../second')
  landing(repo.cd('../second'), 'echo > second')
  t.same(codes(repo.hop('doctor', '--repair').notes), ['refs_unknown'])
  t.same(repo.cd('../second').hop('doctor').problems, [])
})

t.test('repair rebuilds the refs from the database', async (t) => {
  const { repo } = setUp(t)
  const state = landed(repo, 'echo > new')
  const refs = () => repo.git('for-each-ref', 'refs/hop')
  const before = refs()
  repo.sh(
    `git update-ref refs/hop/states/${state.id} HEAD~; git update-ref refs/hop/accepted HEAD~`,
  )
  repo.write({ [`.git/refs/hop/states/${state.baseId}`]: '' })
  assertRepairs(t, repo, ['ref_wrong', 'ref_wrong', 'ref_wrong'])
  t.equal(refs(), before)
  repo.sh('rm -r .git/refs/hop; git hop doctor --repair')
  t.equal(refs(), before)
})

t.test('a changed state or a forged proof is exit 24, and no repair hides it', async (t) => {
  const { repo } = setUp(t)
  const state = landed(repo, 'echo > new')
  withHopDatabase(repo, (database) => {
    database.exec('DROP TRIGGER states_no_update')
    database.prepare("UPDATE states SET summary = 'Forged' WHERE id = ?").run(state.id)
  })
  assertFinds(t, repo, ['trigger_missing', 'digest_mismatch'], 24)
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
    t.match(repo.json('hop', 'doctor', '--repair'), { status: 24, error: { message: told } })
  }
})

t.test('lost and corrupt objects are named, with a way on', async (t) => {
  const { repo } = setUp(t)
  const { id, workspace } = propose(repo, 'mkdir new; echo unique > new/file')
  const object = (name) => repo.path(loose(repo.git('rev-parse', `refs/hop/states/${id}${name}`)))
  for (const file of [object(':new/file'), object(':new'), object('^{tree}')]) {
    const bytes = fs.readFileSync(file)
    fs.rmSync(file)
    t.match(repo.json('hop', 'doctor').data.problems[0], { code: 'objects_missing', message: id })
    fs.writeFileSync(file, bytes)
  }
  repo.sh(`cp -f ${loose(repo.git('rev-parse', 'HEAD:b'))} ${object(':new/file')}`)
  follow(repo, assertFinds(t, repo, ['objects_missing']).error.next, 0)
  t.same(repo.hop('doctor').problems, [])
  t.equal(workspace.read('new/file'), 'unique\n')
})

t.test('an accepted commit that is gone is unpinned, and sync makes it anew', async (t) => {
  const { repo } = setUp(t)
  const { state } = repo.hop('accept', propose(repo, 'echo > new').id)
  fs.rmSync(repo.path(loose(state.commit)))
  assertFinds(t, repo, ['ref_dangling', 'objects_missing'])
  follow(repo, repo.json('hop', 'doctor', '--repair').error.next, 0)
  t.same(codes(repo.hop('doctor').notes), ['objects_missing'])
  t.same(subjects(repo), ['Change', 'first'])
  repo.git('fsck')
})

t.test('a damaged database has a way out that keeps all code', async (t) => {
  for (const offset of [0, 20 * 4096]) {
    const { repo } = setUp(t)
    const { id, workspace } = propose(repo, 'echo work > new')
    withHopDatabase(repo, (database) => database.pragma('wal_checkpoint(TRUNCATE)'))
    const fd = fs.openSync(repo.path('.git/hop/hop.db'), 'r+')
    fs.writeSync(fd, Buffer.alloc(4 * 4096, 0xa5), { position: offset })
    fs.closeSync(fd)
    const { error } = assertFinds(t, repo, ['database_damaged'])
    repo.sh('mv .git/hop/hop.db* ~')
    follow(repo, error.next, 0)
    t.same(codes(repo.hop('doctor', '--repair').notes), ['refs_unknown', 'tree_unknown'])
    t.same(
      [workspace.read('new'), repo.git('show', `refs/hop/states/${id}:new`)],
      ['work\n', 'work'],
    )
  }
})

t.test('workspaces are linked again in a copy, and the original keeps its own', async (t) => {
  const { repo } = setUp(t)
  const { workspace } = propose(repo, 'echo work > new')
  repo.sh('mkdir ../both; cp -a ../repo ../repo.hop ../both')
  const copy = repo.cd('../both/repo')
  assertRepairs(t, copy, ['tree_unlinked'])
  copy.cd(workspace.root.replace(repo.root, copy.root)).hop('land')
  t.same([copy.exists('new'), repo.exists('new')], [true, false])
  t.same(repo.hop('doctor').problems, [])
})

t.test('a deleted workspace, a broken spare and an exposed folder are found', async (t) => {
  const { repo } = setUp(t)
  const { workspace } = propose(repo, 'echo work > new')
  workspace.hop('check', '--', 'true')
  repo.sh(`rm -r ../repo.hop/checks/* ${workspace.root}`)
  const { data, error } = assertFinds(t, repo, ['workspace_broken'])
  t.same(codes(data.notes), ['tree_leftover'])
  follow(repo, error.next, 0)
  repo.sh('chmod 755 .git/hop')
  assertRepairs(t, repo, ['folder_exposed'])
  t.same(repo.hop('doctor').notes, [])
})

function killedAfter(t, step) {
  const { repo } = setUp(t)
  const { id, workspace } = propose(repo, 'echo landed | tee b c new', 'Landed')
  KILLS[step](repo, id)
  return { repo, workspace }
}

for (const [at, step] of Object.keys(KILLS).entries()) {
  const command = at % 2 ? 'checkpoint' : 'doctor --repair'
  t.test(`killed after ${step}, it passes once '${command}' has run`, async (t) => {
    const { repo, workspace } = killedAfter(t, step)
    const before = snapshot(repo)
    t.equal(repo.json('hop', 'doctor').status, 1)
    t.same(snapshot(repo), before, 'looking changes nothing')
    workspace.hop(...command.split(' '))
    t.same(repo.hop('doctor').problems, [])
    if (step !== 'the acceptance') assertSettled(t, repo)
  })
}

t.test('repair gives up a rewrite that cannot be finished, and keeps the files', async (t) => {
  const { repo } = killedAfter(t, 'some files')
  repo.sh('echo "new filter=gone" > .git/info/attributes')
  repo.sh('git config filter.gone.smudge false; git config filter.gone.required true')
  t.equal(repo.json('hop', 'sync').status, 23)
  const files = repo.picture()
  assertRepairs(t, repo, ['interrupted'])
  t.same(repo.picture(), files)
  repo.sh('rm .git/info/attributes; git hop sync')
  t.same(subjects(repo), ['Landed', 'first'])
  assertSettled(t, repo)
})

t.test('repair keeps both the landing and a commit made from the old index', async (t) => {
  const { repo } = killedAfter(t, 'the ref')
  repo.sh('rm .git/index.lock; echo mine > mine; git add mine; git commit -qm Mine')
  assertRepairs(t, repo, ['interrupted'])
  t.same(subjects(repo), ['Landed', 'Mine', 'Landed', 'first'])
  t.equal(repo.sh('git show HEAD:new HEAD:mine'), 'landed\nmine')
  assertSettled(t, repo)
})

t.test("repair leaves another's lock, and says what to do about it", async (t) => {
  const { repo } = killedAfter(t, 'the ref')
  repo.sh('rm .git/index.lock; echo theirs > .git/index.lock')
  t.match(repo.json('hop', 'doctor', '--repair'), {
    status: 1,
    error: { next: /remove that file/ },
  })
  t.equal(repo.read('.git/index.lock'), 'theirs\n')
  repo.sh('rm .git/index.lock; git hop doctor --repair')
  assertSettled(t, repo)
})
