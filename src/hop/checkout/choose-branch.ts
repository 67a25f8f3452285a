import { branchName } from '../../git/refs/branch-name.js'
import { readHead, readRef } from '../../git/refs/read.js'
import { CommandError, RefusedError } from '../../system/errors.js'
import { shellWord } from '../../system/shell-word.js'
import type { Project } from '../project.js'

/** The full name of the branch `onto`, or else of the one that the root is, or was last, on. */
export function targetBranch(project: Project, onto?: string): string {
  const { ref } = readHead(project.repository)
  if (onto === undefined) {
    const branch = ref ?? project.lineages.checkedOut()?.branch
    if (branch) return branch
    throw detachedHead()
  }
  const branch = `refs/heads/${branchName(onto)}`
  if (branch === ref || (!onto.includes('..') && readRef(project.repository, branch))) return branch
  throw unknownBranch(branch)
}

export function unknownBranch(branch: string): CommandError {
  const name = branchName(branch)
  return new CommandError('unknown_branch', `there is no branch '${name}'`, {
    next: `create it with 'git branch ${shellWord(name)}', or name another with --onto`,
  })
}

export function detachedHead(): RefusedError {
  return new RefusedError('detached_head', 'HEAD is detached, so there is no branch to land on', {
    next: "switch to a branch, or make one here with 'git switch -c NAME'",
  })
}
