import t from '../../support/tap.js'
import { writePrivateCommit } from '../../../src/git/objects/commits.js'
import { editTree, treeChanges } from '../../../src/git/objects/trees.js'
import { proveTree } from '../../../src/hop/landing/candidate.js'
import { buildDerivedProposal } from '../../../src/hop/proof/derived-proposal.js'
import { makeProof } from '../../../src/hop/proof/proof.js'
import { verify, verifyCommit } from '../../../src/hop/proof/verify.js'
import { digestOf } from '../../../src/hop/store/state-format.js'
import {
  assertRefused,
  assertSettled,
  landed,
  projectOf,
  propose,
  setUp,
} from '../../support/landing.js'
import { hook } from '../../support/remotes.js'
import { landTask } from '../../support/tasks.js'

t.test('a candidate holds what its input accounts for, and nothing else', async (t) => {
  const { repo } = setUp(t)
  const { id } = propose(repo, "sed -i '1s/$/!/' a; echo x > b")
  const head = landed(repo, 'echo later >> a')
  const honest = repo.hop('accept', id).state
  const project = await projectOf(repo)
  const { repository } = project
  const proof = project.states.proofOf(honest.id)
  const check = (claim) => verify(project, head.branch, head, claim)
  const blob = (spec) => ({ mode: 0o100644, oid: repo.git('rev-parse', spec) })
  const verified = await check(proof)

  const SMUGGLED = {
    path: { path: 'extra', after: blob('HEAD:c') },
    content: { path: 'c', after: blob('HEAD:b') },
    'content in a proposed path': { path: 'b', after: blob('HEAD:c') },
    'one side of a merge': { path: 'a', after: blob(`refs/hop/states/${id}:a`) },
    mode: { path: 'c', after: { ...blob('HEAD:c'), mode: 0o100755 } },
    deletion: { path: 'c', after: undefined },
    omission: { path: 'b', after: blob('HEAD:b') },
  }
  for (const [name, edit] of Object.entries(SMUGGLED)) {
    const tree = await editTree(repository, honest.tree, [edit])
    const changes = await treeChanges(repository, head.tree, tree)
    const refusal = { exitCode: 24, data: { paths: [edit.path] } }
    await t.rejects(check({ ...proof, tree }), refusal, `${name}, hidden`)
    await t.rejects(
      check(makeProof(head.tree, tree, proof.inputs[0], changes)),
      refusal,
      `${name}, declared`,
    )
  }

  const forged = (change) => ({ ...proof, inputs: [{ ...proof.inputs[0], ...change }] })
  await t.rejects(check({ ...proof, manifest: proof.manifest.slice(1) }), {
    code: 'manifest_mismatch',
  })
  await t.rejects(check({ ...proof, inputs: [] }), { code: 'proof_malformed' })
  await t.rejects(check({ ...proof, baseTree: honest.tree }), { code: 'proof_malformed' })
  for (const change of [
    { baseTree: head.tree, tree: honest.tree },
    { state: head.id },
    { kind: 'workspace' },
    { kind: 'undo', state: head.id },
    { kind: 'commit', commit: head.commit, tree: honest.tree },
  ]) {
    await t.rejects(check(forged(change)), { code: 'unauthorized_input' }, JSON.stringify(change))
  }
  const parents = [head.commit, project.states.get(id).commit]
  const stowaway = await writePrivateCommit(repository, {
    tree: honest.tree,
    parents,
    message: 'x',
  })
  await t.rejects(verifyCommit(repository, head, stowaway, verified), { code: 'commit_mismatch' })
})

t.test(
  "a hook's change needs its derived proposal, and a parent needs the agent's merge",
  async (t) => {
    const { repo } = setUp(t)
    hook(repo, '.git/hooks/pre-commit', 'echo made > made; git add made')
    const { state, proposal } = await landTask(repo, 'echo x > b')
    const project = await projectOf(repo)
    const { repository, states } = project
    const head = states.get(state.baseId)
    const proof = states.proofOf(state.id)
    const [input, hooked] = proof.inputs
    const id = hooked.state
    const derived = { state: states.get(id), edges: states.edgesOf(id), proof: states.proofOf(id) }
    const check = (change, record = derived) =>
      verify(project, head.branch, head, { ...proof, ...change }, record)
    await check({})

    const tree = await editTree(repository, state.tree, [{ path: 'c', after: undefined }])
    const { manifest } = makeProof(
      head.tree,
      tree,
      input,
      await treeChanges(repository, head.tree, tree),
    )
    const unauthorized = { code: 'unauthorized_input' }
    await t.rejects(check({ tree, manifest }), unauthorized, 'more than the hook staged')
    await t.rejects(check({ tree, manifest, inputs: [input, { ...hooked, tree }] }), unauthorized)
    await t.rejects(check({}, { ...derived, edges: [] }), unauthorized, 'a record that was changed')
    await t.rejects(check({}, null), { code: 'proof_malformed' })
    await t.rejects(check({ inputs: [input] }), { code: 'unauthorized_change' })
    for (const change of [
      { merged: [proposal.commit] },
      { overHooks: [proposal.id] },
      { mergeBase: head.commit },
    ]) {
      await t.rejects(check({ inputs: [{ ...input, ...change }, hooked] }), unauthorized)
    }

    const given = await editTree(repository, proposal.tree, [{ path: 'c', after: undefined }])
    const other = await buildDerivedProposal(project, {
      base: head,
      source: proposal.id,
      before: given,
      after: tree,
    })
    await t.rejects(
      proveTree(project, head.branch, head, input, tree, other),
      { code: 'unauthorized_change', data: { paths: ['c'] } },
      'the hook must have been given the merge itself',
    )
  },
)

const SMUGGLING = {
  path: 'touch extra',
  content: 'echo y > c',
  mode: 'chmod +x c',
  deletion: 'rm c',
}

/** A proposal, and for each way of smuggling, its tree with that on top. */
function smuggled(t) {
  const { repo } = setUp(t)
  const { id, workspace } = propose(repo, 'echo x > b')
  const trees = Object.entries(SMUGGLING).map(([kind, script]) => [
    kind,
    workspace.sh(`git reset -q --hard; echo x > b; ${script}; git add -A; git write-tree`),
  ])
  return { repo, id, trees }
}

t.test('what is smuggled into a stored proposal is exit 24, even under a new digest', async (t) => {
  const { repo, id, trees } = smuggled(t)
  const project = await projectOf(repo)
  const { database } = project
  database.exec('DROP TRIGGER states_no_update; DROP TRIGGER proofs_no_update')
  for (const [, tree] of trees) {
    database.run('UPDATE states SET tree = ? WHERE id = ?', tree, id)
    assertRefused(t, repo.json('hop', 'land', id), 'unauthorized_input', 24)
    const proof = { ...project.states.proofOf(id), tree }
    const digest = digestOf(project.states.get(id), project.states.edgesOf(id), proof)
    database.run('UPDATE proofs SET body = ? WHERE state_id = ?', JSON.stringify(proof), id)
    database.run('UPDATE states SET digest = ? WHERE id = ?', digest, id)
    assertRefused(t, repo.json('hop', 'land', id), 'manifest_mismatch', 24)
  }
  t.equal(repo.git('rev-list', '--count', 'HEAD'), '1')
  assertSettled(t, repo)
})

t.test('what is smuggled into the commit is exit 24', async (t) => {
  const { repo, id, trees } = smuggled(t)
  const git = repo.sh('command -v git')
  const env = { PATH: `${repo.env.HOME}:${repo.env.PATH}` }
  for (const [kind, tree] of trees) {
    const swap = `case "$*" in *commit-tree*) set -- commit-tree -p HEAD ${tree} ;; esac`
    repo.write({ '../home/git': `#!/bin/sh\n${swap}\nexec '${git}' "$@"\n` }).sh('chmod +x ~/git')
    const { status, stdout } = repo.withEnv(env).run('git-hop', ['--json', 'land', id])
    t.same([status, JSON.parse(stdout).error?.code], [24, 'commit_mismatch'], kind)
  }
  t.equal(repo.git('rev-list', '--count', 'HEAD'), '1')
  assertSettled(t, repo)
})

t.test("a proposal's proof lists every kind of change", async (t) => {
  const { repo } = setUp(t)
  const { id } = propose(repo, 'mv a renamed; chmod +x b; ln -sf b c')
  const proof = (await projectOf(repo)).states.proofOf(id)
  const oid = (spec) => repo.git('rev-parse', spec)
  t.match(proof, {
    version: 1,
    baseTree: oid('HEAD^{tree}'),
    tree: oid(`refs/hop/states/${id}^{tree}`),
  })
  t.strictSame(proof.manifest, [
    { path: 'a', before: `100644 ${oid(':a')}`, after: null },
    { path: 'b', before: `100644 ${oid(':b')}`, after: `100755 ${oid(':b')}` },
    { path: 'c', before: `100644 ${oid(':c')}`, after: `120000 ${oid(`refs/hop/states/${id}:c`)}` },
    { path: 'renamed', before: null, after: `100644 ${oid(':a')}` },
  ])
})
