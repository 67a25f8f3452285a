// Work that nobody should wait for: reading the root for the first time, making a spare workspace
// for the next attempt, and `gc`. `git hop upkeep` does it in a detached process, which may be
// killed at will.
import { existsSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { countIndexEntries } from '../../git/index/status.js'
import { startInBackground } from '../../system/background.js'
import { pathsIn } from '../../system/folder.js'
import { packageFile } from '../../system/package.js'
import { DAY_MS } from '../../system/time.js'
import { LocalStatusReader } from '../../worktree/status/local-status.js'
import { targetBranch } from '../checkout/choose-branch.js'
import { treeInRoot } from '../checkout/edits.js'
import { rootWorktree, statCacheFileOf, statusOf } from '../checkout/files/worktree.js'
import { isLocked, tryHopLock } from '../locks.js'
import type { Project } from '../project.js'
import { openWorktree } from '../workspaces/pool/pooled-worktree.js'
import { createWorktree, freeWorktrees } from '../workspaces/pool/take.js'
import { withProvisionedWorktree } from '../workspaces/provision/provision.js'
import { rootNeedsFirstScan } from '../workspaces/provision/root-status.js'
import { gc, hasManyLoosePins, packPins } from './gc.js'

// In a smaller project, making a worktree is as quick as starting the process that makes a spare.
const MIN_FILES_FOR_A_SPARE = 500
const MIN_PACKAGES_FOR_A_SPARE = 20
const GC_EVERY_MS = DAY_MS / 4
const LOOK_FOR_REPOSITORY_MS = 50

/** Starts the background process if it has anything to do, and is not at it already. */
export function startUpkeep(project: Project): void {
  if (![gcIsDue, needsSpare, rootNeedsFirstScan, hasManyLoosePins].some((is) => is(project))) return
  if (isLocked(project, 'upkeep')) return
  const { root, env } = project.repository
  startInBackground({
    argv: [process.execPath, packageFile('bin', 'git-hop'), 'upkeep'],
    cwd: root,
    env,
  })
}

/** `onOrphaned` is called if the project is deleted meanwhile. */
export async function upkeep(project: Project, onOrphaned: () => void): Promise<void> {
  const lock = tryHopLock(project, 'upkeep')
  if (!lock) return
  const watch = setInterval(() => {
    if (!existsSync(project.database.file) || !existsSync(project.repository.gitDir)) onOrphaned()
  }, LOOK_FOR_REPOSITORY_MS)
  try {
    // The root's files are read here, so that the server stays free and then only has to watch.
    const alone = { ...project, statusReader: new LocalStatusReader({ watch: false }) }
    await watchNewWorkspaces(project)
    if (needsSpare(project)) await makeSpare(alone)
    if (rootNeedsFirstScan(project)) {
      for (const each of [alone, project])
        await statusOf(rootWorktree(each), await treeInRoot(each))
    }
    await watchNewWorkspaces(project)
    if (hasManyLoosePins(project)) await packPins(project)
    if (!gcIsDue(project)) return
    writeFileSync(gcStamp(project), '')
    await gc(project)
  } finally {
    clearInterval(watch)
    lock.release()
  }
}

/** Has the server watch new workspaces, so that an agent's first command need not wait for that. */
async function watchNewWorkspaces(project: Project): Promise<void> {
  for (const row of project.worktrees.all()) {
    const open = row.kind === 'workspace' && row.tree && openWorktree(project, row)
    // A failure is ignored, since another command may be parking the workspace right now.
    if (open && !existsSync(statCacheFileOf(open))) await statusOf(open, row.tree!).catch(() => {})
  }
}

async function makeSpare(project: Project): Promise<void> {
  const head = project.lineages.get(targetBranch(project))?.head
  if (!head) return
  const making = createWorktree(project, 'workspace', { tree: head.tree, head: head.commit })
  await withProvisionedWorktree(project, making, { onlyDependencies: true }, async () => {})
}

function needsSpare(project: Project): boolean {
  if (freeWorktrees(project, 'workspace').length > 0) return false
  const packages = pathsIn(join(project.repository.root, 'node_modules'))
  const isWorthwhile =
    countIndexEntries(project.repository) >= MIN_FILES_FOR_A_SPARE ||
    packages.length >= MIN_PACKAGES_FOR_A_SPARE
  return project.config.flag('hop.spare', isWorthwhile)
}

function gcIsDue(project: Project): boolean {
  const stamp = statSync(gcStamp(project), { throwIfNoEntry: false })
  if (!stamp) writeFileSync(gcStamp(project), '')
  return stamp !== undefined && stamp.mtimeMs < Date.now() - GC_EVERY_MS
}

function gcStamp({ folder }: Project): string {
  return join(folder, 'last-gc')
}
