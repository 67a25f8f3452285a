import { createHash } from 'node:crypto'

/** The SHA-256 of the parts, one after another, in hex. */
export function digest(...parts: (string | Buffer)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex')
}
