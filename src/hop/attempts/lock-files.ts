// A lock file is not resolved by hand: the tool that wrote it makes it anew.
import { posix } from 'node:path'
import { managerOfLockFile } from '../../system/package-managers.js'
import { shellWord } from '../../system/shell-word.js'
import type { NamedConflict } from './conflicts.js'

/** The lock files of tools that install nothing into the project. */
const OTHER_TOOLS = new Map([
  ['Cargo.lock', 'cargo update --workspace'],
  ['go.sum', 'go mod tidy'],
  ['poetry.lock', 'poetry lock'],
  ['Gemfile.lock', 'bundle lock'],
])

/** For each lock file among the conflicts, a clause that says how to make it anew. */
export function lockFileAdvice(conflicts: readonly NamedConflict[]): string[] {
  return conflicts.flatMap(({ path }) => {
    const [folder, name] = [posix.dirname(path), posix.basename(path)]
    const relock = managerOfLockFile(name)?.relock ?? OTHER_TOOLS.get(name)
    if (!relock) return []
    const inFolder = folder === '.' ? relock : `(cd ${shellWord(folder)} && ${relock})`
    const file = shellWord(path)
    return `once its manifest is resolved, make ${file} anew with 'git checkout --ours -- ${file} && ${inFolder} && git add -- ${file}'`
  })
}
