// Some packages are copies that the manager made of the repository's own sources: `file:` folders,
// pnpm's injected packages, and Python projects that are not installed as editable. No lock file
// changes when those sources do, so a check would test the old code.
import { posix } from 'node:path'
import { fileURLToPath } from 'node:url'
import { cloneFile } from '../../../system/clone-file.js'
import { ifVisible } from '../../../system/process-state.js'
import { readIfPresent } from '../../../system/read-file.js'
import {
  childOf,
  isWithin,
  nameOf,
  onDisk,
  parentOf,
  pathFromText,
  pathText,
  relativeTo,
  ROOT,
  type TreePath,
} from '../../../system/tree-path.js'
import { statPath } from '../../../worktree/files/read-entry.js'
import { childrenOf, removeAll } from '../../checkout/files/folders.js'
import { copyPath, hasParents } from '../copy.js'
import { distributionsIn, filesOf } from './distributions.js'
import { lockFilesOf, readJson } from './installation.js'
import { isCache } from './survey.js'

export interface LocalPackage {
  /** It may have been deleted. */
  source: TreePath
  copy: TreePath
}

const FOLDER_IN_LOCK_FILE = /(?:@file:|\bdirectory: )([^\s"',:}#()]+)/g

/** `folders` are a worktree's folders of packages. */
export function localPackages(top: string, folders: readonly TreePath[]): LocalPackage[] {
  return [...ofNode(top, folders), ...ofPython(top, folders)].filter(({ copy }) =>
    hasParents(top, copy),
  )
}

/** A local package may be hard-linked to its source, and then changes with every edit there. */
export function withoutLocalPackages(
  top: string,
  folders: readonly TreePath[],
  paths: TreePath[],
): TreePath[] {
  const packages = paths.length > 0 ? localPackages(top, folders) : []
  return paths.filter((path) => !packages.some(({ copy }) => isWithin(path, copy)))
}

/** Makes the copy hold what its source does now. Its own dependencies stay. */
export function refreshLocalPackage(top: string, { source, copy }: LocalPackage): void {
  if (!statPath(top, copy)?.isDirectory()) {
    removeAll(onDisk(top, copy))
    if (statPath(top, source)?.isFile()) cloneFile(onDisk(top, source), onDisk(top, copy))
    return
  }
  const skips = (path: TreePath): boolean =>
    isCache(path) || /^(node_modules|\.git)$/.test(nameOf(path))
  for (const path of childrenOf(top, copy))
    if (nameOf(path) !== 'node_modules') removeAll(onDisk(top, path))
  const checkouts = {
    from: posix.join(top, pathText(source)),
    to: posix.join(top, pathText(copy)),
    skips,
  }
  for (const path of childrenOf(top, source)) copyPath(checkouts, nameOf(path) as TreePath)
}

function ofNode(top: string, folders: readonly TreePath[]): LocalPackage[] {
  const modules = folders.filter((folder) => nameOf(folder) === 'node_modules')
  const sources = new Set(
    modules
      .flatMap((folder) => lockFilesOf(top, folder))
      .flatMap((lockFile) => {
        const text = readIfPresent(onDisk(top, lockFile))?.toString('latin1') ?? ''
        return [...text.matchAll(FOLDER_IN_LOCK_FILE)].flatMap(
          ([, path]) => within(parentOf(lockFile), path!) ?? [],
        )
      }),
  )
  if (sources.size === 0) return []
  // pnpm, and Bun in a monorepo, give each package a `node_modules` of its own in their store.
  const inStores = modules
    .flatMap((folder) =>
      ['.pnpm', '.bun'].flatMap((store) => childrenOf(top, childOf(folder, store))),
    )
    .filter((path) => nameOf(path).includes('file+'))
    .map((path) => childOf(path, 'node_modules'))
  return [...sources].flatMap((source) => {
    const { name } = readJson<{ name: string }>(top, childOf(source, 'package.json'))
    if (typeof name !== 'string' || !/^(@[\w-][^/]*\/)?[\w-][^/]*$/.test(name)) return []
    return [...modules, ...inStores]
      .map((folder) => ({ source, copy: childOf(folder, pathFromText(name)) }))
      .filter(({ copy }) => statPath(top, copy)?.isDirectory())
  })
}

function ofPython(top: string, folders: readonly TreePath[]): LocalPackage[] {
  return distributionsIn(top, folders).flatMap((distribution) => {
    const origin = readJson<{ url: string; dir_info: { editable?: boolean } }>(
      top,
      childOf(distribution, 'direct_url.json'),
    )
    const path =
      origin.dir_info && !origin.dir_info.editable && ifVisible(() => fileURLToPath(origin.url!))
    const project = path ? within(ROOT, pathFromText(posix.relative(top, path))) : undefined
    if (project === undefined) return []
    const site = parentOf(distribution)
    const names = filesOf(top, distribution).map((file) => relativeTo(file, site).split('/')[0]!)
    const sourceOf = (name: string): TreePath => {
      const inSrc = childOf(project, `src/${name}`)
      return statPath(top, inSrc) ? inSrc : childOf(project, name)
    }
    return [...new Set(names)]
      .filter((name) => /^\w+(\.py)?$/.test(name) && name !== '__pycache__')
      .map((name) => ({ source: sourceOf(name), copy: childOf(site, name) }))
  })
}

/** Where a relative path leads from a directory. Undefined if that is outside the worktree. */
function within(directory: TreePath, path: string): TreePath | undefined {
  const place = posix.join('.', directory, path).replace(/\/$/, '')
  if (path.startsWith('/') || /^\.\.(\/|$)/.test(place)) return undefined
  return place === '.' ? ROOT : (place as TreePath)
}
