// The parts of nodegit that are used. Only its compiled binding is loaded: the JavaScript wrapper
// around it triples the load time, and adds little but promises. The version is pinned exactly.

import { lazy } from '../../system/lazy.js'
import { loadNodegit } from '../../system/nodegit-binding.js'

type Callback<T> = (error: Error | null, value: T) => void
/** A function of the binding that answers through a callback, which comes last. */
type Async<Args extends unknown[], T> = (...args: [...Args, Callback<T>]) => void

export interface Oid {
  tostrS(): string
}

export type Tree = object

export interface OdbObject {
  size(): number
  data(): { toBuffer(size: number): Buffer }
}

export interface Odb {
  /** Gives null whatever went wrong. libgit2 checks the content against its id. */
  read: Async<[oid: string], OdbObject | null>
  write: Async<[text: string, size: number, type: number], Oid>
}

export interface Config {
  getEntry: Async<[key: string], unknown>
}

export interface Repository {
  config: Async<[], Config>
  odb: Async<[], Odb>
  refdb: Async<[], unknown>
}

export interface Treebuilder {
  insert(name: string, oid: string, mode: number): unknown
  remove(name: string): number
  write: Async<[], Oid>
}

export interface Index {
  hasConflicts(): number
  writeTreeTo: Async<[Repository], Oid>
}

interface Binding {
  Blob: { createFromBuffer: Async<[Repository, bytes: Buffer, size: number], Oid> }
  Libgit2: { opts(option: number, value: number): void }
  Merge: { trees: Async<[Repository, base: Tree, ours: Tree, theirs: Tree, options: null], Index> }
  Reference: { create: Async<[Repository, name: string, oid: string, force: 1, string], unknown> }
  Repository: { openBare: Async<[path: string], Repository> }
  Tree: { lookup: Async<[Repository, oid: string], Tree> }
  Treebuilder: { create: Async<[Repository, from: Tree | null], Treebuilder> }
}

export const Option = { windowSize: 1, mappedLimit: 3, syncWrites: 19 } as const
export const COMMIT_TYPE = 1

/** Throws where no binding fits this Node. */
export const binding = lazy(() => {
  // libgit2 parses this file's certificates as it loads, which can triple the time that takes. It
  // never goes to the network for us.
  const { SSL_CERT_FILE } = process.env
  process.env.SSL_CERT_FILE = '/dev/null'
  try {
    const loaded = loadNodegit<Binding>()
    // By default libgit2 maps 8 GiB of packs, and a server would keep them.
    loaded.Libgit2.opts(Option.windowSize, 2 ** 20)
    loaded.Libgit2.opts(Option.mappedLimit, 16 * 2 ** 20)
    return loaded
  } finally {
    if (SSL_CERT_FILE === undefined) delete process.env.SSL_CERT_FILE
    else process.env.SSL_CERT_FILE = SSL_CERT_FILE
  }
})

/** Awaits one of the binding's callback functions. */
export function call<T>(start: (done: Callback<T>) => void): Promise<T> {
  return new Promise((resolve, reject) =>
    start((error, value) => (error ? reject(error) : resolve(value))),
  )
}

export function bytesOf(object: OdbObject): Buffer {
  // `toBuffer` calls `new Buffer`, of which Node would warn the user.
  const { noDeprecation } = process
  Reflect.set(process, 'noDeprecation', true)
  const bytes = object.data().toBuffer(object.size())
  Reflect.set(process, 'noDeprecation', noDeprecation)
  return bytes
}
