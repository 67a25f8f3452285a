// A branch with no commit still has a first accepted state. It holds the empty tree, in a commit
// that is the same everywhere and never becomes a parent of the user's commits.
import { writePrivateCommit } from '../../git/objects/commits.js'
import { writeDirectory } from '../../git/objects/trees.js'
import { readHead, readRef } from '../../git/refs/read.js'
import { objectFormatOf, type Repository } from '../../git/repository/repository.js'

const UNBORN = {
  sha1: '948731f8f22d4c9ad2260244a8d2148ebf5c5450',
  sha256: '72e44afd652967bc5de7bc52973705ad3bdf3822415d0c99faafa4995c1d6b7a',
}

export function unbornCommit(repository: Repository): string {
  return UNBORN[objectFormatOf(repository).name]
}

export function isUnborn(commit: string): boolean {
  return Object.values(UNBORN).includes(commit)
}

/** The branch's commit; the unborn commit if it has none yet; undefined if there is no such branch. */
export function branchTip(repository: Repository, branch: string): string | undefined {
  return (
    readRef(repository, branch) ??
    (readHead(repository).ref === branch ? unbornCommit(repository) : undefined)
  )
}

export async function writeUnborn(repository: Repository): Promise<void> {
  const tree = await writeDirectory(repository, new Map())
  await writePrivateCommit(repository, { tree, parents: [], message: 'unborn' }, 0)
}
