// The two hash functions with which a repository may name its objects.
import { createHash, type Hash } from 'node:crypto'

export interface ObjectFormat {
  name: 'sha1' | 'sha256'
  /** The length of an id in bytes. In hex it is twice that. */
  idBytes: number
  emptyTree: string
  /** The id with which Git says that there is nothing. */
  noObject: string
}

export const SHA_1: ObjectFormat = {
  name: 'sha1',
  idBytes: 20,
  emptyTree: '4b825dc642cb6eb9a060e54bf8d69288fbee4904',
  noObject: '0'.repeat(40),
}

export const SHA_256: ObjectFormat = {
  name: 'sha256',
  idBytes: 32,
  emptyTree: '6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321',
  noObject: '0'.repeat(64),
}

/** An id's length tells its format. */
export function formatOfId(oid: string): ObjectFormat {
  return oid.length === 2 * SHA_256.idBytes ? SHA_256 : SHA_1
}

/** A hash that awaits an object's content, and then gives its id. */
function objectHasher(type: string, size: number, format: ObjectFormat): Hash {
  return createHash(format.name).update(`${type} ${size}\0`)
}

/** Whether these bytes are the object that `oid` names. */
export function matchesId(oid: string, type: string, bytes: Uint8Array): boolean {
  return objectHasher(type, bytes.length, formatOfId(oid)).update(bytes).digest('hex') === oid
}

/** The id that Git gives a blob of these bytes. */
export function blobId(bytes: Uint8Array, format = SHA_1): string {
  return blobHasher(bytes.length, format).update(bytes).digest('hex')
}

/** For a blob that arrives in pieces. */
export function blobHasher(size: number, format = SHA_1): Hash {
  return objectHasher('blob', size, format)
}
