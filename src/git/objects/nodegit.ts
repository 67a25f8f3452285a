// The one place that loads nodegit. It loads the compiled binding alone: the JavaScript wrapper
// around it triples the load time, and adds little but promises. The version is pinned exactly.
import { promisify } from 'node:util'
import { CommandError } from '../../system/errors.js'
import { lazy } from '../../system/lazy.js'
import { loadNative } from '../../system/package.js'
import { stampOf } from '../../system/stamp.js'
import type { Location } from '../repository/discovery.js'
import { BINDING, type ObjectReader, openReader } from './object-reader.js'

export type Callback<T> = (error: Error | null, value: T) => void

export interface NativeOid {
  tostrS(): string
}

export interface NativeOdb {
  write(data: string, size: number, type: number, done: Callback<NativeOid>): void
}

export interface NativeRepository {
  odb(done: Callback<NativeOdb>): void
}

interface Binding {
  Libgit2: { opts(option: number, value: number): void }
  Repository: { openBare(path: string, done: Callback<NativeRepository>): void }
}

export interface OpenLibrary {
  repository: NativeRepository
  odb: NativeOdb
  reader: ObjectReader
}

// By default libgit2 maps 8 GiB of packs, and a server would keep them.
const Option = { windowSize: 1, mappedLimit: 3 } as const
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
    const loaded = loadNative<Binding>(BINDING)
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

async function open(commonDir: string): Promise<OpenLibrary> {
  const { Repository } = nodegit<Binding>()
  try {
    const repository = await native<NativeRepository>((done) =>
      Repository.openBare(commonDir, done),
    )
    const odb = await native<NativeOdb>((done) => repository.odb(done))
    return { repository, odb, reader: openReader(commonDir) }
  } catch (cause) {
    opened.delete(commonDir)
    const message = `libgit2 cannot open '${commonDir}': ${(cause as Error).message}`
    throw new CommandError('unsupported_repository', message, {
      next: 'use a clone without that feature',
      cause,
    })
  }
}
