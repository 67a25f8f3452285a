// The one place that loads nodegit. It loads the compiled binding alone: the JavaScript wrapper
// around it triples the load time, and adds little but promises. The version is pinned exactly.
import { promisify } from 'node:util'
import { CommandError } from '../../system/errors.js'
import { lazy } from '../../system/lazy.js'
import { loadNodegit } from '../../system/nodegit-binding.js'
import { stampOf } from '../../system/stamp.js'
import type { Location } from '../repository/discovery.js'

export type Callback<T> = (error: Error | null, value: T) => void

export interface NativeOid {
  tostrS(): string
}

interface NativeObject {
  size(): number
  data(): { toBuffer(size: number): Buffer }
}

export interface NativeOdb {
  read(oid: string, done: Callback<NativeObject | null>): void
  write(data: string, size: number, type: number, done: Callback<NativeOid>): void
}

export interface NativeRepository {
  odb(done: Callback<NativeOdb>): void
  refdb(done: Callback<unknown>): void
}

interface Binding {
  Libgit2: { opts(option: number, value: number): void }
  Reference: {
    create(...args: [NativeRepository, string, string, number, string, Callback<unknown>]): void
  }
  Repository: { openBare(path: string, done: Callback<NativeRepository>): void }
}

export interface OpenLibrary {
  repository: NativeRepository
  odb: NativeOdb
}

// By default libgit2 maps 8 GiB of packs, and a server would keep them.
const Option = { windowSize: 1, mappedLimit: 3, syncWrites: 19 } as const
const MEMORY_LIMITS = [
  [Option.windowSize, 2 ** 20],
  [Option.mappedLimit, 16 * 2 ** 20],
] as const

const binding = lazy(() => {
  // libgit2 parses this file's certificates as it loads, which can triple the time that takes. It
  // never goes to the network for us.
  const { SSL_CERT_FILE } = process.env
  process.env.SSL_CERT_FILE = '/dev/null'
  try {
    const loaded = loadNodegit<Binding>()
    for (const [option, bytes] of MEMORY_LIMITS) loaded.Libgit2.opts(option, bytes)
    return loaded
  } finally {
    if (SSL_CERT_FILE === undefined) delete process.env.SSL_CERT_FILE
    else process.env.SSL_CERT_FILE = SSL_CERT_FILE
  }
})

/** The binding, typed by the module that uses a part of it. */
export function nodegit<Part>(): Part {
  return binding() as Part
}

/** Awaits one of the binding's callback functions. */
export function native<T>(start: (done: Callback<T>) => void): Promise<T> {
  return promisify(start)() as Promise<T>
}

const opened = new Map<string, { identity: string; library: Promise<OpenLibrary> }>()

/** The repository's objects and refs in libgit2, opened once for all its worktrees. */
export function openLibrary({ commonDir }: Location): Promise<OpenLibrary> {
  // A repository made anew at the same path, or given alternates, needs opening again.
  const identity = stampOf(`${commonDir}/config`) + stampOf(`${commonDir}/objects/info/alternates`)
  let known = opened.get(commonDir)
  if (known?.identity !== identity) {
    opened.set(commonDir, (known = { identity, library: open(commonDir) }))
  }
  return known.library
}

/** The binding gives null whatever went wrong. libgit2 checks the content against its id. */
export async function readNative(odb: NativeOdb, oid: string): Promise<Buffer | undefined> {
  const object = await native<NativeObject | null>((done) => odb.read(oid, done))
  // `toBuffer` calls `new Buffer`, of which Node would warn the user.
  const { noDeprecation } = process
  Reflect.set(process, 'noDeprecation', true)
  const bytes = object?.data().toBuffer(object.size())
  Reflect.set(process, 'noDeprecation', noDeprecation)
  return bytes
}

export async function writeRef(location: Location, name: string, oid: string): Promise<void> {
  const { repository } = await openLibrary(location)
  await native((done) => binding().Reference.create(repository, name, oid, 1, 'hop', done))
}

let opening = 0

async function open(commonDir: string): Promise<OpenLibrary> {
  const { Libgit2, Repository } = binding()
  // The store of refs keeps the value that this option has when it opens. Objects are synced in bulk.
  Libgit2.opts(Option.syncWrites, Math.sign(++opening))
  try {
    const repository = await native<NativeRepository>((done) =>
      Repository.openBare(commonDir, done),
    )
    const odb = await native<NativeOdb>((done) => repository.odb(done))
    await native((done) => repository.refdb(done))
    return { repository, odb }
  } catch (cause) {
    opened.delete(commonDir)
    const message = `libgit2 cannot open '${commonDir}': ${(cause as Error).message}`
    throw new CommandError('unsupported_repository', message, {
      next: 'use a clone without that feature',
      cause,
    })
  } finally {
    Libgit2.opts(Option.syncWrites, Math.sign(--opening))
  }
}
