import type { Hash } from 'node:crypto'
import { objectHasher, SHA_1 } from '../repository/object-format.js'

/** The id that Git gives a blob of these bytes. */
export function blobId(bytes: Uint8Array, format = SHA_1): string {
  return blobHasher(bytes.length, format).update(bytes).digest('hex')
}

/** For a blob that arrives in pieces. */
export function blobHasher(size: number, format = SHA_1): Hash {
  return objectHasher('blob', size, format)
}
