// Reads objects with nodegit's libgit2, called directly. The binding hands each read through two
// threads and back, which costs more than the read, and it serves only the thread that loaded it.
import type Koffi from 'koffi'
import { lazy } from '../../system/lazy.js'
import { loadNative, resolveNative } from '../../system/package.js'

export const BINDING = 'nodegit/build/Release/nodegit.node'
const NOT_FOUND = -3
const ID_BYTES = 20

/** Plain data. Any thread may read with a copy, while the one that opened it holds the original. */
export interface ObjectReader {
  readonly address: bigint
}

const libgit2 = lazy(() => {
  const koffi = loadNative<typeof Koffi>('koffi')
  const library = koffi.load(resolveNative(BINDING))
  const lastError = library.func('void *git_error_last()')
  return {
    open: library.func('int git_odb_open(_Out_ void **odb, const char *folder)'),
    read: library.func('int git_odb_read(_Out_ void **object, void *odb, const void *oid)'),
    dataOf: library.func('void *git_odb_object_data(void *object)'),
    sizeOf: library.func('size_t git_odb_object_size(void *object)'),
    free: library.func('void git_odb_object_free(void *object)'),
    copy: library.func('void *memcpy(void *to, const void *from, size_t size)'),
    closer: new FinalizationRegistry<bigint>(library.func('void git_odb_free(void *odb)')),
    failure: (): Error => new Error(koffi.decode(lastError(), 'const char *')),
  }
})

/** The binding must be loaded, since that sets libgit2 up. */
export function openReader(commonDir: string): ObjectReader {
  const { open, closer, failure } = libgit2()
  const odb: [bigint] = [0n]
  if (open(odb, `${commonDir}/objects`) < 0) throw failure()
  const reader = { address: odb[0] }
  closer.register(reader, reader.address)
  return reader
}

/** The function gives undefined for an object that is absent, and throws for one that is corrupt. */
export function readingWith(
  reader: ObjectReader,
  allocate: (size: number) => Buffer = Buffer.allocUnsafe,
): (oid: string) => Buffer | undefined {
  const { read, dataOf, sizeOf, copy, free, failure } = libgit2()
  return (oid) => {
    const id = Buffer.from(oid, 'hex')
    if (id.length !== ID_BYTES) throw new Error(`'${oid}' is no object id`)
    const object: [bigint] = [0n]
    const status = read(object, reader.address, id)
    if (status === NOT_FOUND) return undefined
    if (status < 0) throw failure()
    try {
      const bytes = allocate(sizeOf(object[0]))
      copy(bytes, dataOf(object[0]), bytes.length)
      return bytes
    } finally {
      free(object[0])
    }
  }
}
