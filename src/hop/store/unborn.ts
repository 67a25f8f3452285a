// A branch with no commit still has a first accepted state. It holds the empty tree, in a commit
// that is the same everywhere and never becomes a parent of the user's commits.
import { writePrivateCommit } from '../../git/objects/commits.js'
import { EMPTY_TREE } from '../../git/objects/entry.js'
import { readHead, readRef } from '../../git/refs/read.js'
import type { Repository } from '../../git/repository/repository.js'
import { writeDirectory } from '../../git/objects/tree-writer.js'

export const UNBORN = '948731f8f22d4c9ad2260244a8d2148ebf5c5450'

/** The branch's commit; UNBORN if it has none yet; undefined if there is no such branch. */
export function branchTip(repository: Repository, branch: string): string | undefined {
  return readRef(repository, branch) ?? (readHead(repository).ref === branch ? UNBORN : undefined)
}

export async function writeUnborn(repository: Repository): Promise<void> {
  await writeDirectory(repository, new Map())
  await writePrivateCommit(repository, { tree: EMPTY_TREE, parents: [], message: 'unborn' }, 0)
}
