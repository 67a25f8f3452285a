import type { Directory, StoredDirectory } from '../backend/adapter.js'
import { adapterFor } from '../backend/backend.js'
import type { Repository } from '../repository/repository.js'

/** Writes one directory as a tree object. `original` is a tree that `entries` differ little from. */
export async function writeDirectory(
  repository: Repository,
  entries: Directory,
  original?: StoredDirectory,
): Promise<string> {
  return (await adapterFor(repository)).writeTree(entries, original)
}
