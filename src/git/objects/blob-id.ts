import { createHash, type Hash } from 'node:crypto'

/** The id that Git gives a blob of these bytes. */
export function blobId(bytes: Uint8Array): string {
  return blobHasher(bytes.length).update(bytes).digest('hex')
}

/** For a blob that arrives in pieces. */
export function blobHasher(size: number): Hash {
  return createHash('sha1').update(`blob ${size}\0`)
}
