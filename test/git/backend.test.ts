// Both adapters are held to the results that Git itself gives.
import fs from 'node:fs'
import t from '../support/tap.js'
import { adapterFor, describeBackend } from '../../src/git/backend/backend.js'
import { mergeInProcess } from '../../src/git/diff/merge-in-process.js'
import { diffTrees, listTree } from '../../src/git/diff/tree-listing.js'
import { unfetchedIn } from '../../src/git/objects/blobs.js'
import { readCommit, writePrivateCommit } from '../../src/git/objects/commits.js'
import { readObject } from '../../src/git/objects/objects.js'
import { editTree, treeChanges } from '../../src/git/objects/trees.js'
import { treeOfHead } from '../../src/git/refs/head-tree.js'
import { readRef } from '../../src/git/refs/read.js'
import { deleteRefs, setRef } from '../../src/git/refs/write.js'
import { repositoryAt } from '../../src/git/repository/discovery.js'
import { objectFormatOf } from '../../src/git/repository/repository.js'
import { Sandbox } from '../support/sandbox.js'

const open = (repo) => ({ ...repositoryAt(repo.root), env: repo.env })
const FILES = { empty: Buffer.alloc(0), binary: Buffer.of(0, 255, 10), long: Buffer.alloc(3e6, 7) }
const SETUPS = {
  nodegit: { HOP_BACKEND: 'nodegit' },
  git: { HOP_BACKEND: 'git' },
  'git with SHA-256': { GIT_DEFAULT_HASH: 'sha256' },
}

/** The Git processes that this one has started and that serve `repo`. */
const batchProcesses = (repo) =>
  fs
    .readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8')
    .split(' ')
    .filter((pid) => pid && fs.readFileSync(`/proc/${pid}/environ`).includes(repo.root))

for (const [name, env] of Object.entries(SETUPS)) {
  const setUp = (t, files: object = FILES) => new Sandbox(t, { env }).repo(files, 'ré"p\\ \no')

  t.test(`${name}: objects are read loose, packed, and through alternates`, async (t) => {
    const repo = setUp(t)
    const assertReads = async (place) => {
      const adapter = await adapterFor(open(place))
      const oids = Object.keys(FILES).map((file) => repo.git('rev-parse', `HEAD:${file}`))
      const read = await Promise.all(oids.map((oid) => adapter.read(oid)))
      t.ok(Object.values(FILES).every((bytes, at) => bytes.equals(read[at])))
    }
    await assertReads(repo)
    repo.git('gc', '-q', '--prune=now')
    await assertReads(repo)
    fs.renameSync(repo.root, repo.path('../lender'))
    const lender = repo.cd('..').cd('lender')
    fs.symlinkSync(lender.root, repo.root)
    lender.git('clone', '-q', '--shared', '.', '../borrower')
    await assertReads(lender.cd('../borrower'))
  })

  t.test(`${name}: an absent, false or torn object is undefined`, async (t) => {
    const repo = setUp(t, { a: 'a', b: 'b', c: 'c'.repeat(99), d: 'd' })
    const oids = ['a', 'b', 'c', 'd'].map((file) => repo.git('rev-parse', `HEAD:${file}`))
    const [a, b, c] = oids.map((oid) => repo.path('.git/objects', oid.slice(0, 2), oid.slice(2)))
    fs.renameSync(a, b)
    fs.chmodSync(c, 0o644)
    fs.truncateSync(c, fs.statSync(c).size - 5)
    const adapter = await adapterFor(open(repo))
    const read = await Promise.all(oids.map((oid) => adapter.read(oid)))
    t.strictSame(
      read.map((bytes) => bytes?.toString()),
      [undefined, undefined, undefined, 'd'],
    )
    await t.rejects(readObject(open(repo), 'blob', oids[1]), /does not match its id/)
  })

  t.test(`${name}: a partial clone's absent object is not fetched`, async (t) => {
    const repo = setUp(t, { a: 'older' })
    const head = repo.write({ a: 'a' }).commit()
    repo.git('config', 'uploadpack.allowFilter', 'true')
    repo.git('clone', '-qn', '--no-local', '--filter=blob:none', '.', '../partial')
    const [partial, oid] = [open(repo.cd('../partial')), repo.git('rev-parse', 'HEAD:a')]
    t.same([...(await unfetchedIn(partial, head))], [oid])
    t.equal(await (await adapterFor(partial)).read(oid), undefined)
    const after = { mode: 0o100644, oid }
    t.ok(await editTree(partial, await treeOfHead(partial), [{ path: 'b', after }]))
    t.equal((await readObject(partial, 'blob', oid)).toString(), 'a')
  })

  t.test(`${name}: blobs, trees and commits get the ids that Git gives`, async (t) => {
    const repo = setUp(t, { 'd/gone': 'x' })
    const repository = open(repo)
    const adapter = await adapterFor(repository)
    const from = await treeOfHead(repository)
    const oids = await Promise.all(
      Object.values(FILES).map((bytes) => adapter.write('blob', bytes)),
    )
    repo.git('cat-file', '-e', oids[2])
    const paths = ['a.b', 'a/new\nline', '\xff/x']
    const edits = oids.map((oid, at) => ({ path: paths[at], after: { mode: 0o100644, oid } }))
    const tree = await editTree(repository, from, [...edits, { path: 'd/gone' }])
    repo
      .write(FILES)
      .sh(`rm -r d; mkdir a $'\\xff'; mv empty a.b; mv binary a/$'new\\nline'; mv long $'\\xff/x'`)
    const head = repo.commit()
    t.equal(tree, repo.git('rev-parse', 'HEAD^{tree}'))
    t.same(await treeChanges(repository, from, tree), await diffTrees(repository, from, tree))
    t.same(
      [...(await listTree(repository, tree))],
      edits.map(({ path, after }) => [path, after]),
    )
    t.equal(await adapter.writeTree(new Map()), objectFormatOf(repository).emptyTree)
    const commit = await writePrivateCommit(repository, { tree, parents: [head], message: 'é' })
    t.same(await readCommit(repository, commit), { tree, parents: [head], message: 'é\n' })
    t.equal(repo.sh('git fsck --no-dangling 2>&1; find .git -name "tmp_*"'), '')
  })

  t.test(`${name}: private refs are written, mended and deleted, with no hook`, async (t) => {
    const repo = setUp(t, { a: 'a' })
    const [first, second] = [repo.git('rev-parse', 'HEAD'), repo.commit()]
    repo.sh(
      `cd .git/hooks; printf '#!/bin/sh\\ntouch ~/ran' > reference-transaction; chmod +x ref*`,
    )
    const [repository, ref] = [open(repo), 'refs/hop/a/b']
    const assertSets = async (oid) => {
      await setRef(repository, ref, oid)
      t.same([repo.git('rev-parse', ref), readRef(repository, ref)], [oid, oid])
    }
    const pack = () => repo.git('-c', 'core.hooksPath=/dev/null', 'pack-refs', '--all')
    await assertSets(first)
    pack()
    t.equal(readRef(repository, ref), first)
    await assertSets(second)
    repo.write({ [`.git/${ref}`]: '' })
    await assertSets(second)
    await t.rejects(setRef(repository, ref, first.replace(/./g, '1')))
    await assertSets(first)
    pack()
    await deleteRefs(repository, [ref])
    t.equal(repo.git('for-each-ref', 'refs/hop'), '')
    t.notOk(repo.exists('../home/ran'))
  })

  t.test(`${name}: only nodegit merges in this process`, async (t) => {
    const repo = setUp(t, { a: 'a' })
    const [base, ours, theirs] = [':', 'echo >b', 'rm b; echo >c'].map((script) =>
      repo.sh(`${script}; git add -A; git write-tree`),
    )
    const both = repo.sh('echo >b; git add -A; git write-tree')
    t.equal(
      await mergeInProcess(open(repo), { base, ours, theirs }),
      name === 'nodegit' ? both : undefined,
    )
  })
}

t.test('the choice of backend comes with its reason', async (t) => {
  const repo = new Sandbox(t).repo({ a: 'a' })
  const chosen = (HOP_BACKEND?) => describeBackend(open(repo.withEnv({ HOP_BACKEND })))
  t.match(await chosen(), { name: 'nodegit' })
  t.same(await chosen('git'), { name: 'git', reason: 'HOP_BACKEND is git' })
  await t.rejects(chosen('other'), { code: 'bad_setting' })
  repo.git('config', 'core.sharedRepository', 'group')
  t.match(await chosen(), { name: 'git', reason: /core.sharedRepository/ })
  repo.sh('git config core.repositoryFormatVersion 1; git config extensions.noop-v1 true')
  t.match(await chosen(), { name: 'git', reason: /noop-v1/ })
  await t.rejects(chosen('nodegit'), { code: 'unsupported_repository', next: 'unset HOP_BACKEND' })
})

t.test(
  'one process answers every read, from /, and is replaced if killed',
  { skip: process.platform !== 'linux' },
  async (t) => {
    const repo = new Sandbox(t, { env: SETUPS.git }).repo({ a: 'a' })
    const adapter = await adapterFor(open(repo))
    const read = async () => (await adapter.read(repo.git('rev-parse', 'HEAD:a'))).toString()
    t.same([await read(), await read()], ['a', 'a'])
    const [pid, ...others] = batchProcesses(repo)
    t.same([fs.readlinkSync(`/proc/${pid}/cwd`), others], ['/', []])
    process.kill(Number(pid), 'SIGKILL')
    t.equal(await read(), 'a')
  },
)

t.test('an answer comes whatever GIT_FLUSH says', { timeout: 10_000 }, async (t) => {
  const repo = new Sandbox(t, { env: { ...SETUPS.git, GIT_FLUSH: '0' } }).repo({ a: 'a' })
  const adapter = await adapterFor(open(repo))
  t.equal(await adapter.write('blob', Buffer.from('a')), repo.git('rev-parse', 'HEAD:a'))
})

for (const name of ['git', 'nodegit']) {
  t.test(`${name}: what gc has pruned from a pack is written again`, async (t) => {
    const repo = new Sandbox(t, { env: name === 'git' ? SETUPS.git : {} }).repo({ a: 'a' })
    const write = async () => (await adapterFor(open(repo))).write('blob', Buffer.from('b'))
    repo.sh('printf b > b; git add b; git gc -q')
    const oid = await write()
    repo.sh('git rm -qf b; git gc -q --prune=now')
    await write()
    t.equal(repo.run('git', ['cat-file', 'blob', oid]).stdout, 'b')
  })
}
