// Python's installers describe each package that they install in a `.dist-info` directory.
import { readIfPresent } from '../../../system/read-file.js'
import { childOf, nameOf, onDisk, parentOf, type TreePath } from '../../../system/tree-path.js'
import { childrenOf } from '../../checkout/files/folders.js'

export function distributionsIn(top: string, folders: readonly TreePath[]): TreePath[] {
  return folders
    .filter((folder) => nameOf(folder) === '.venv')
    .flatMap((folder) => childrenOf(top, childOf(folder, 'lib')))
    .flatMap((python) => childrenOf(top, childOf(python, 'site-packages')))
    .filter((path) => path.endsWith('.dist-info'))
}

/** The files that were installed with a distribution. */
export function filesOf(top: string, distribution: TreePath): TreePath[] {
  const record = readIfPresent(onDisk(top, childOf(distribution, 'RECORD')))?.toString('latin1')
  return (record?.match(/^[^,\n]+/gm) ?? []).map((name) => childOf(parentOf(distribution), name))
}
