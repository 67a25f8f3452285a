import fc from 'fast-check'
import t from '../support/tap.js'
import { SHA_1 } from '../../src/git/repository/object-format.js'
import { openRepository } from '../../src/git/repository/repository.js'
import { diffTrees, listTree } from '../../src/git/diff/tree-listing.js'
import { editTree, entryAt, leafAt, treeChanges } from '../../src/git/objects/trees.js'
import { Sandbox } from '../support/sandbox.js'

t.test('edited trees are the ones that Git writes, and compare as Git compares them', async (t) => {
  const repo = new Sandbox(t).repo({ one: '1', two: '2' })
  const repository = openRepository({ cwd: repo.root, env: repo.env })
  const oids = ['one', 'two'].map((name) => repo.git('rev-parse', `HEAD:${name}`))
  // `a.b` and `a0` sort on either side of the directory `a/`.
  const name = fc.constantFrom('a', 'a.b', 'a0', '\xff\xfe', 'new\nline', ' ')
  const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/'))
  const entry = fc.record({
    mode: fc.constantFrom(0o100644, 0o100755, 0o120000),
    oid: fc.constantFrom(...oids),
  })
  const gitlink = fc.constant({ mode: 0o160000, oid: '1'.repeat(40) })
  const listings = fc.array(fc.tuple(path, fc.oneof(entry, entry, gitlink)), { maxLength: 8 })

  let tree = SHA_1.emptyTree
  for (const listing of fc.sample(listings, { seed: 3, numRuns: 40 })) {
    const records = listing.map(([path, { mode, oid }]) => `${mode.toString(8)} ${oid}\t${path}\0`)
    const script = 'git read-tree --empty; git update-index -z --index-info; git write-tree'
    const wanted = repo.ok('sh', ['-ec', script], Buffer.from(records.join(''), 'latin1'))
    const changes = await diffTrees(repository, tree, wanted)
    const sorted = changes.toSorted((a, b) => (a.path < b.path ? -1 : 1))
    t.same(await treeChanges(repository, tree, wanted), sorted)
    t.equal(await editTree(repository, tree, changes.toReversed()), wanted)
    for (const [path, { mode, oid }] of await listTree(repository, wanted)) {
      t.same(await leafAt(repository, wanted, path), { mode, oid })
    }
    tree = wanted
  }
})

t.test('a directory is an entry but no leaf, and nothing lies under a file', async (t) => {
  const repo = new Sandbox(t).repo({ 'd/f': 'x' })
  const repository = openRepository({ cwd: repo.root, env: repo.env })
  const tree = repo.git('rev-parse', 'HEAD^{tree}')
  t.match(await entryAt(repository, tree, 'd'), { oid: repo.git('rev-parse', 'HEAD:d') })
  t.equal(await leafAt(repository, tree, 'd'), undefined)
  t.equal(await entryAt(repository, tree, 'd/f/g'), undefined)
})
