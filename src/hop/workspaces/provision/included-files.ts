// The root's ignored files that every worktree gets: those that `.worktreeinclude` names, and the
// repository's hooks where they live in an ignored folder, as husky's do.
import { lstatSync } from 'node:fs'
import { isAbsolute, join, normalize } from 'node:path'
import type { Config } from '../../../git/repository/config.js'
import { STATE_FOLDERS } from '../../../git/repository/discovery.js'
import { readIfPresent } from '../../../system/read-file.js'
import { decodeText, isUtf16 } from '../../../system/text-encoding.js'
import { isWithin, nameOf, onDisk, pathFromText, type TreePath } from '../../../system/tree-path.js'
import { childrenOf } from '../../checkout/files/folders.js'
import { pathMatcher } from '../../checkout/files/path-rules.js'
import type { Project } from '../../project.js'

const NEVER_ENTERED: readonly string[] = ['.git', 'node_modules', ...STATE_FOLDERS]

export function includedFiles(project: Project, ignored: readonly TreePath[]): TreePath[] {
  const { root } = project.repository
  const rules = includeRules(root)
  const isChosen = rules ? pathMatcher(rules) : () => false
  const hooks = hooksFolder(project.config)

  const filesIn = (path: TreePath): TreePath[] => {
    const isHook = hooks !== undefined && isWithin(path, hooks)
    const stats = lstatSync(onDisk(root, path), { throwIfNoEntry: false })
    if (!stats?.isDirectory()) return stats && (isHook || isChosen(path)) ? [path] : []
    const name = nameOf(path)
    const mayHoldChosen = rules && (name !== '.venv' || rules.includes('.venv'))
    const mayHoldHooks = isHook || (hooks !== undefined && isWithin(hooks, path))
    const enters = !NEVER_ENTERED.includes(name) && (mayHoldChosen || mayHoldHooks)
    return enters ? childrenOf(root, path).flatMap(filesIn) : []
  }
  return rules || hooks ? ignored.flatMap(filesIn) : []
}

function includeRules(root: string): Buffer | undefined {
  const bytes = readIfPresent(join(root, '.worktreeinclude'))
  if (!bytes) return undefined
  const utf8 = isUtf16(bytes) ? Buffer.from(decodeText(bytes)) : bytes
  return Buffer.from(utf8.toString('latin1').replace(/\r\n?/g, '\n'), 'latin1')
}

/** Git takes a relative `core.hooksPath` from the top of each worktree. */
function hooksFolder(config: Config): TreePath | undefined {
  const setting = config.path('core.hooksPath')
  if (!setting || isAbsolute(setting)) return undefined
  const folder = normalize(setting).replace(/\/$/, '')
  return folder === '.' || folder.startsWith('../') ? undefined : pathFromText(folder)
}
