// Objects and refs through nodegit, in this process.
import { isUtf8 } from 'node:buffer'
import type { Adapter, Directory, StoredDirectory } from './adapter.js'
import { binding, bytesOf, call, COMMIT_TYPE, Option } from './libgit2.js'
import type * as Libgit2 from './libgit2.js'

/** Throws, saying why, if nodegit will not do. `plumbing` writes the trees that libgit2 cannot. */
export async function nodegitAdapter(commonDir: string, plumbing: Adapter): Promise<Adapter> {
  const { Blob, Merge, Reference, Tree, Treebuilder } = binding()
  const { repository, odb } = await open(commonDir).catch((cause: Error) => {
    throw new Error(`libgit2 cannot open the repository: ${cause.message}`, { cause })
  })
  if (await isShared(repository)) throw new Error('libgit2 would ignore core.sharedRepository')
  const lookUp = (oid: string): Promise<Libgit2.Tree> =>
    call((done) => Tree.lookup(repository, oid, done))

  return {
    async read(oid) {
      const object = await call<Libgit2.OdbObject | null>((done) => odb.read(oid, done))
      return object ? bytesOf(object) : undefined
    },

    write: (type, bytes) =>
      idFrom((done) =>
        type === 'blob'
          ? Blob.createFromBuffer(repository, bytes, bytes.length, done)
          : odb.write(bytes.toString(), bytes.length, COMMIT_TYPE, done),
      ),

    async writeTree(entries, original) {
      const from = original?.entries.size ? await lookUp(original.oid) : null
      const builder = await call<Libgit2.Treebuilder>((done) =>
        Treebuilder.create(repository, from, done),
      )
      if (!putChanges(builder, entries, original)) return plumbing.writeTree(entries)
      return idFrom((done) => builder.write(done))
    },

    async writeRef(name, oid) {
      await call((done) => Reference.create(repository, name, oid, 1, 'hop', done))
    },

    async merge(...oids) {
      const [base, ours, theirs] = await Promise.all(oids.map(lookUp))
      try {
        const index = await call<Libgit2.Index>((done) =>
          Merge.trees(repository, base!, ours!, theirs!, null, done),
        )
        if (index.hasConflicts()) return undefined
        return await idFrom((done) => index.writeTreeTo(repository, done))
      } catch {
        // A partial clone may lack a blob. Git is asked next, and reports whatever is wrong.
        return undefined
      }
    },
  }
}

/** How many repositories are being opened. libgit2's options hold for the whole process. */
let opening = 0

async function open(
  commonDir: string,
): Promise<{ repository: Libgit2.Repository; odb: Libgit2.Odb }> {
  const { Libgit2: library, Repository } = binding()
  // The store of refs keeps the value that this option has as it opens. Objects are synced in bulk.
  opening++
  library.opts(Option.syncWrites, 1)
  try {
    const repository = await call<Libgit2.Repository>((done) =>
      Repository.openBare(commonDir, done),
    )
    await call((done) => repository.refdb(done))
    return { repository, odb: await call<Libgit2.Odb>((done) => repository.odb(done)) }
  } finally {
    if (--opening === 0) library.opts(Option.syncWrites, 0)
  }
}

/** libgit2 is asked, and not Git, so that reading objects starts no process. */
async function isShared(repository: Libgit2.Repository): Promise<boolean> {
  const config = await call<Libgit2.Config>((done) => repository.config(done))
  return call((done) => config.getEntry('core.sharedRepository', done)).then(Boolean, () => false)
}

/** False for what libgit2 cannot take: a name that is not UTF-8, or an object not yet fetched. */
function putChanges(
  builder: Libgit2.Treebuilder,
  entries: Directory,
  original?: StoredDirectory,
): boolean {
  for (const name of new Set([...(original?.entries.keys() ?? []), ...entries.keys()])) {
    const entry = entries.get(name)
    if (entry === original?.entries.get(name)) continue
    const bytes = Buffer.from(name, 'latin1')
    if (!isUtf8(bytes)) return false
    try {
      if (entry) builder.insert(bytes.toString(), entry.oid, entry.mode)
      else if (builder.remove(bytes.toString()) !== 0) return false
    } catch {
      return false
    }
  }
  return true
}

async function idFrom(start: Parameters<typeof call<Libgit2.Oid>>[0]): Promise<string> {
  return (await call(start)).tostrS()
}
