// Whether objects are there and whole, asked of many at once.
import { objectSizes } from './blobs.js'
import { openObjects } from './objects.js'
import type { Repository } from '../repository/repository.js'

/** Those of these objects that Git cannot find. */
export async function absentObjects(
  repository: Repository,
  oids: readonly string[],
): Promise<Set<string>> {
  const sizes = await objectSizes(repository, [...new Set(oids)])
  return new Set(oids.filter((oid) => !sizes.has(oid)))
}

/** Whether an object can be read. Content that does not match its id cannot. */
export type SoundnessTest = (oid: string) => Promise<boolean>

/** Makes a test that reads each object only once, however often it is asked. */
export function soundnessTest(repository: Repository): SoundnessTest {
  const verdicts = new Map<string, boolean>()
  return async (oid) => {
    if (!verdicts.has(oid)) {
      const bytes = await (await openObjects(repository)).read(oid).catch(() => undefined)
      verdicts.set(oid, bytes !== undefined)
    }
    return verdicts.get(oid)!
  }
}
