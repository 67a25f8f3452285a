// Work that nobody should wait for: making the spare workspace, and `gc` every six hours. It is done
// by `git hop upkeep` in a detached process, which may be killed at any moment.
import { spawn } from 'node:child_process'
import { existsSync, readdirSync, readSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { withOpen } from '../../system/durable.js'
import { unlessAbsent } from '../../system/errors.js'
import { tryLock } from '../../system/lock.js'
import { packageFile } from '../../system/package.js'
import { DAY_MS } from '../disk/site.js'
import { gc } from '../gc.js'
import { lockFile, type Project } from '../project.js'
import { copyIn, findSources } from '../provision/provision.js'
import { readLineage, targetBranch } from '../states/lineage.js'
import { createTree, freeTrees } from './take.js'

// Below these, a new worktree costs no more than a second process.
const FEWEST_FILES_FOR_A_SPARE = 500
const FEWEST_PACKAGES_FOR_A_SPARE = 20
const GC_EVERY_MS = DAY_MS / 4
const LOOK_FOR_REPOSITORY_MS = 50

/** Starts the background process if it has anything to do. */
export function startUpkeep(project: Project): void {
  if (!needsSpare(project) && !gcIsDue(project)) return
  const { root, env } = project.repository
  const argv = [packageFile('bin', 'git-hop'), 'upkeep']
  spawn(process.execPath, argv, { cwd: root, env, detached: true, stdio: 'ignore' })
    // The next command does without a spare.
    .on('error', () => {})
    .unref()
}

/** `onOrphaned` is called if the project is deleted meanwhile. */
export async function upkeep(project: Project, onOrphaned: () => void): Promise<void> {
  const lock = tryLock(lockFile(project, 'upkeep'))
  if (!lock) return
  const watch = setInterval(() => {
    if (!existsSync(project.database.file) || !existsSync(project.repository.gitDir)) onOrphaned()
  }, LOOK_FOR_REPOSITORY_MS)
  try {
    if (needsSpare(project)) await makeSpare(project)
    if (!gcIsDue(project)) return
    writeFileSync(gcStamp(project), '')
    await gc(project)
  } finally {
    clearInterval(watch)
    lock.release()
  }
}

async function makeSpare(project: Project): Promise<void> {
  const head = readLineage(project, targetBranch(project))?.head
  if (!head) return
  const { open, lock } = await createTree(project, 'workspace', {
    tree: head.tree,
    head: head.commit,
  })
  try {
    await copyIn(project, open, await findSources(project), { onlyDependencies: true })
  } finally {
    lock.release()
  }
}

function needsSpare(project: Project): boolean {
  const { root, gitDir } = project.repository
  const pays =
    trackedFiles(gitDir) >= FEWEST_FILES_FOR_A_SPARE ||
    (unlessAbsent(() => readdirSync(join(root, 'node_modules')))?.length ?? 0) >=
      FEWEST_PACKAGES_FOR_A_SPARE
  return project.config.flag('hop.spare', pays) && freeTrees(project, 'workspace').length === 0
}

/** From the header of the index. */
function trackedFiles(gitDir: string): number {
  const header = Buffer.alloc(12)
  unlessAbsent(() => withOpen(join(gitDir, 'index'), 'r', (fd) => readSync(fd, header)))
  return header.readUInt32BE(8)
}

function gcIsDue(project: Project): boolean {
  const stamp = statSync(gcStamp(project), { throwIfNoEntry: false })
  if (!stamp) writeFileSync(gcStamp(project), '')
  return stamp !== undefined && stamp.mtimeMs < Date.now() - GC_EVERY_MS
}

function gcStamp({ folder }: Project): string {
  return join(folder, 'last-gc')
}
