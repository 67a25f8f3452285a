import fs from 'node:fs'
import t from 'tap'
import { openObjects, readObject } from '../../src/git/objects/objects.js'
import { openRepository } from '../../src/git/repository/repository.js'
import { Sandbox } from '../support/sandbox.js'

const objectsOf = (repo) => openObjects(openRepository({ cwd: repo.root, env: repo.env }))

t.test('objects are read loose, after a repack, and through alternates', async (t) => {
  const sandbox = new Sandbox(t)
  const files = {
    empty: Buffer.alloc(0),
    binary: Buffer.of(0, 255, 10),
    long: Buffer.alloc(3e6, 7),
  }
  const repo = sandbox.repo(files, 'rép o')
  const assertReads = async (place) => {
    const objects = await objectsOf(place)
    for (const [name, bytes] of Object.entries(files))
      t.ok((await objects.read(repo.git('rev-parse', `HEAD:${name}`)))!.equals(bytes), name)
  }
  await assertReads(repo)
  repo.git('gc', '-q', '--prune=now')
  await assertReads(repo)
  repo.git('clone', '-q', '--shared', '.', '../borrower')
  await assertReads(repo.cd('../borrower'))
})

t.test('an absent object is undefined, and a false one is an error', async (t) => {
  const repo = new Sandbox(t).repo({ a: 'a', b: 'b' })
  const [a, b] = ['a', 'b'].map((name) => repo.git('rev-parse', `HEAD:${name}`))
  const fileOf = (oid) => repo.path('.git/objects', oid.slice(0, 2), oid.slice(2))
  fs.renameSync(fileOf(a), fileOf(b))
  const objects = await objectsOf(repo)
  t.equal(await objects.read(a!), undefined)
  t.equal(await objects.read(b!), undefined)
  await t.rejects(
    readObject(openRepository({ cwd: repo.root, env: repo.env }), 'blob', b!),
    /does not match its id/,
  )
})
