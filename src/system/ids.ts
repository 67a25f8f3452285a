import { randomUUID } from 'node:crypto'

/** `prefix` and twelve random hex digits: random, so that a few digits are enough to type. */
export function newId(prefix: string): string {
  return prefix + randomUUID().slice(-12)
}
