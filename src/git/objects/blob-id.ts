import { createHash, type Hash } from 'node:crypto'

/** The id that Git gives a blob of these bytes. */
export function blobId(bytes: Uint8Array): string {
  return objectId('blob', bytes)
}

/** For a blob that arrives in pieces. */
export function blobHasher(size: number): Hash {
  return createHash('sha1').update(`blob ${size}\0`)
}

export function objectId(type: string, bytes: Uint8Array): string {
  return createHash('sha1').update(`${type} ${bytes.length}\0`).update(bytes).digest('hex')
}
