import { STATE_FOLDERS } from '../../git/repository/discovery.js'
import { pathText, type TreePath } from '../../system/tree-path.js'

// The characters that HFS+ skips when it compares names.
const IGNORABLE = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g
const GIT_ALIAS = /^(\.git|git~1)[. ]*(:.*)?$/is
const MAY_BE_ALIAS = /^(\.g|\.\xe2|\.\xef|git~|\xe2|\xef)/i

/** Whether some file system would take this name for `.git`. */
export function isGitAlias(name: string): boolean {
  return (
    MAY_BE_ALIAS.test(name) && GIT_ALIAS.test(pathText(name as TreePath).replace(IGNORABLE, ''))
  )
}

export function isStateFolderName(name: string): boolean {
  return name[0] === '.' && (STATE_FOLDERS as readonly string[]).includes(name.toLowerCase())
}

/** Whether a stored path stays inside the worktree, and outside Git's folders and ours. */
export function isSafePath(path: TreePath): boolean {
  const names = path.split('/')
  return (
    // A character above one byte would be cut to its low byte, which may be `/` or `.`.
    !/[\0\u0100-\uffff]/.test(path) &&
    !isStateFolderName(names[0]!) &&
    names.every((name) => name !== '' && name !== '.' && name !== '..' && !isGitAlias(name))
  )
}
