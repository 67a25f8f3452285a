import type { Caller, Repository } from '../git/repository/repository.js'

/** A caller at the top of this checkout, even if only GIT_DIR selects it, as with dotfiles. */
export function callerAtTop({ root, gitDir, env }: Repository): Caller {
  return { cwd: root, env: { ...env, GIT_DIR: gitDir, GIT_WORK_TREE: root, HOP_ROOT: undefined } }
}
