// A file can be swapped into place only from its own mount. Where a rewrite's private folder is on
// another one, the rewrite stages in the worktree, in temporary folders that it lists beforehand in
// the Git directory. Whoever looks at the worktree after a kill removes them.
import fs from 'node:fs'
import { dirname } from 'node:path'
import type { Location } from '../../git/repository/discovery.js'
import { syncPath, TEMPORARY_SUFFIX, withOpen } from '../../system/durable.js'
import { newId } from '../../system/ids.js'
import { acquireLock, type Lock, tryLock } from '../../system/lock.js'
import { readText } from '../../system/read-file.js'
import { childOf, onDisk, parentOf, ROOT, type TreePath } from '../../system/tree-path.js'
import { type Directories, readPath } from '../files/read-entry.js'
import { isSafePath } from '../files/safe-path.js'

const O_PATH = 0o10000000

/** Equal for two directories if `rename` works between them. Bind mounts share a device number. */
export function mountOf(directory: string | Buffer): string {
  return withOpen(directory, process.platform === 'linux' ? O_PATH : 'r', (fd) => {
    const id = /^mnt_id:.*/m.exec(readText(`/proc/self/fdinfo/${fd}`) ?? '')
    return `${fs.fstatSync(fd).dev} ${id}`
  })
}

/** The outermost directory of the worktree that is on the same mount as `directory`. */
export function topOfMount(root: string, directory: TreePath): TreePath {
  const mount = mountOf(onDisk(root, directory))
  while (directory !== ROOT && mountOf(onDisk(root, parentOf(directory))) === mount)
    directory = parentOf(directory)
  return directory
}

/** A rewrite's staging folders in the worktree, one for each other mount that it writes to. */
export class FoldersInWorktree {
  /** By the parent directory of the files that are staged there. */
  private readonly folders = new Map<TreePath, TreePath | undefined>()
  private lock: Lock | undefined

  constructor(private readonly location: Location) {}

  /** Makes the folders for those of `paths` that cannot be renamed from `privateFolder`. */
  async create(privateFolder: string, paths: TreePath[], directoryAt: Directories): Promise<void> {
    const { root, gitDir } = this.location
    if (paths.length === 0) return
    const privateMount = mountOf(privateFolder)
    const name = `.${newId('')}${TEMPORARY_SUFFIX}`
    const folderFor = (directory: TreePath): TreePath | undefined => {
      if (!directoryAt(directory)) return folderFor(parentOf(directory))
      if (mountOf(onDisk(root, directory)) === privateMount) return undefined
      return childOf(topOfMount(root, directory), name)
    }
    for (const parent of new Set(paths.map(parentOf))) this.folders.set(parent, folderFor(parent))
    const needed = [...new Set(this.folders.values())].filter((folder) => folder !== undefined)
    if (needed.length === 0) return

    const list = listFile(gitDir)
    this.lock = await acquireLock(list)
    removeListed(this.location)
    fs.writeFileSync(list, needed.join('\0'), { encoding: 'latin1', flush: true })
    syncPath(dirname(list))
    for (const folder of needed) {
      fs.mkdirSync(onDisk(root, folder), 0o700)
      // After a kill, `git add -A` must not pick up a staged `.env`.
      fs.writeFileSync(onDisk(root, childOf(folder, '.gitignore')), '*\n')
    }
  }

  /** Undefined if the path's file can be staged in the private folder. */
  folderFor(path: TreePath): TreePath | undefined {
    return this.folders.get(parentOf(path))
  }

  remove(): void {
    if (this.lock) removeAndUnlock(this.location, this.lock)
    this.lock = undefined
  }
}

/** Removes the staging folders that a killed rewrite left in the worktree. */
export function removeAbandonedStaging(location: Location): void {
  const list = listFile(location.gitDir)
  const lock = fs.statSync(list, { throwIfNoEntry: false })?.size && tryLock(list)
  if (lock) removeAndUnlock(location, lock)
}

/** A running rewrite holds a lock on this file. */
function listFile(gitDir: string): string {
  return `${gitDir}/hop-staging-folders`
}

function removeAndUnlock(location: Location, lock: Lock): void {
  try {
    removeListed(location)
  } finally {
    lock.release()
  }
}

function removeListed({ root, gitDir }: Location): void {
  for (const folder of fs.readFileSync(listFile(gitDir), 'latin1').split('\0') as TreePath[]) {
    if (!folder.endsWith(TEMPORARY_SUFFIX) || !isSafePath(folder) || !readPath(root, folder))
      continue
    fs.rmSync(onDisk(root, folder), { recursive: true })
    syncPath(onDisk(root, parentOf(folder)))
  }
  fs.truncateSync(listFile(gitDir))
}
