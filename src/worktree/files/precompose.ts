// `core.precomposeUnicode`. On macOS, "é" as one character and as two name the same file, and Git
// records it as one, however the disk spells it.
import { childOf, pathFromText, pathText, type TreePath } from '../../system/tree-path.js'
import { statPath } from './read-entry.js'

// macOS leaves these ranges as they are: Apple's Technical Q&A QA1173.
const COMPOSABLE = /[^\u2000-\u2fff\uf900-\ufaff\u{2f800}-\u{2faff}]+/gu

export function precomposed(path: TreePath): TreePath {
  return pathFromText(pathText(path).replace(COMPOSABLE, (text) => text.normalize()))
}

/** A folder's names as Git records them. A name stays if its other spelling is not the same file. */
export function precomposeListing(root: string, folder: TreePath, names: string[]): string[] {
  const listed = new Set(names)
  return names.map((name) => {
    const composed = precomposed(name as TreePath)
    return !listed.has(composed) && statPath(root, childOf(folder, composed)) ? composed : name
  })
}
