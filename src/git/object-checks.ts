// Whether objects are there and whole, asked of many at once.
import { openObjects } from './objects.js'
import type { Repository } from './repository.js'
import { gitText } from './run.js'

/** Those of these objects that Git cannot find. */
export async function absentObjects(
  repository: Repository,
  oids: readonly string[],
): Promise<Set<string>> {
  const input = lines([...new Set(oids)])
  const answers = await gitText(repository, ['cat-file', '--batch-check', '--buffer'], { input })
  return new Set(answers.match(/^\w+(?= missing$)/gm))
}

/** The trees and blobs that these trees hold, and the repository lacks. Fetches nothing. */
export async function missingBelow(
  repository: Repository,
  trees: readonly string[],
): Promise<Set<string>> {
  const args = ['rev-list', '--objects', '--missing=print', '--quiet', '--stdin']
  const answers = await gitText(repository, args, { input: lines([...new Set(trees)]) })
  return new Set(answers.match(/(?<=^\?)\w+/gm))
}

/** Whether the object can be read. libgit2 refuses content that does not match its id. */
export async function isSound(repository: Repository, oid: string): Promise<boolean> {
  const objects = await openObjects(repository)
  return objects.read(oid).then(
    (bytes) => bytes !== undefined,
    () => false,
  )
}

function lines(words: readonly string[]): string {
  return words.map((word) => `${word}\n`).join('')
}
