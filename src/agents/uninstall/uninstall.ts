// Takes everything of both tools out of a repository. The user's files, index, branches and stashes
// stay as they are. The refs go last, and after a kill the same command removes what is left.
import { existsSync, lstatSync } from 'node:fs'
import { basename, join } from 'node:path'
import { deleteRefs, listRefs } from '../../git/refs/write.js'
import { unexclude } from '../../git/repository/exclude.js'
import type { Repository } from '../../git/repository/repository.js'
import { canChangeWorktree, unregisterWorktree } from '../../git/worktrees.js'
import { tearDown, worktreeOf } from '../../hop/attempts/workspace.js'
import { removeAll } from '../../hop/checkout/files/folders.js'
import { checkoutAt, declaredSubmodules } from '../../hop/checkout/files/submodules.js'
import { lockFile } from '../../hop/locks.js'
import { findProject } from '../../hop/open-project.js'
import { findRoot, type Host, recordsFolder, requireWriteAccess } from '../../hop/project.js'
import { FOLDERS } from '../../hop/workspaces/pool/pooled-worktree.js'
import { storeFolderOf } from '../../hyperion/store/store.js'
import { CommandError, RefusedError, unlessAbsent } from '../../system/errors.js'
import { pathsIn } from '../../system/folder.js'
import { acquireLock, isHeld, type Lock } from '../../system/lock.js'
import { plural } from '../../system/wording.js'
import { removeAbandonedStaging } from '../../worktree/rewrite/mounts.js'
import { callerAtTop } from '../caller-at-top.js'
import { isTracked } from '../installed-files.js'
import { binsOf, findInstallation, type Installation } from './installation.js'
import { removeAgentSetup, removeSettings, type Tally } from './hooks-and-settings.js'
import { findLosses } from './losses.js'

export interface UninstallOptions {
  /** Goes ahead although work is lost. */
  yes?: boolean
  dryRun?: boolean
  stopServers(): Promise<unknown>
}

export interface Uninstalled extends Tally {
  /** The work that existed nowhere else. */
  lost: string[]
}

const REF_FOLDERS = ['refs/hop', 'refs/hyperion']
const OWN_NAME_IN_GIT_FOLDER = /^(hyperion|hop|hop-(refs|worktrees|staging-folders|checkout-.*))$/

export async function uninstall(host: Host, options: UninstallOptions): Promise<Uninstalled> {
  const repository = findRoot(host)
  requireWriteAccess(repository)
  const locks: Lock[] = []
  try {
    const { checkouts } = await findInstallation(repository)
    for (const checkout of checkouts) locks.push(...(await holdOffUpkeep(checkout.repository)))
    const first = await survey(host, repository, options)
    if (options.dryRun) return { lost: first.lost, removed: [], left: [] }
    refuseClosedWorktrees(repository, first.installation)

    const tally: Tally = { removed: [], left: [] }
    for (const checkout of checkouts) await tearDownWorkspaces(host, checkout.repository, tally)
    // A teardown may take minutes, in which more work can appear.
    const { installation, lost } = await survey(host, repository, options)
    await options.stopServers()
    return { lost, ...(await removeEverything(repository, installation, tally)) }
  } finally {
    for (const lock of locks) lock.release()
  }
}

/** Refuses if work would be lost, unless the options allow that. */
async function survey(
  host: Host,
  repository: Repository,
  { yes, dryRun }: UninstallOptions,
): Promise<{ installation: Installation; lost: string[] }> {
  const installation = await findInstallation(repository)
  const lost = await findLosses(host, installation)
  if (lost.length > 0 && !yes && !dryRun) throw wouldLose(lost)
  return { installation, lost }
}

/** Waits for the background upkeep and keeps it out. Refuses while any other command is at work. */
async function holdOffUpkeep(checkout: Repository): Promise<Lock[]> {
  const folder = recordsFolder(checkout)
  if (!existsSync(folder)) return []
  const upkeep = lockFile({ folder }, 'upkeep')
  const lock = await acquireLock(upkeep)
  if (!pathsIn(join(folder, 'locks')).some((file) => file !== upkeep && isHeld(file))) return [lock]
  lock.release()
  throw new RefusedError('in_use', `a git hop command is at work in '${checkout.root}'`, {
    next: "let it finish, or stop it with 'git hop cancel'; 'git hop board' shows what runs",
  })
}

function wouldLose(lost: string[]): RefusedError {
  const message = ['uninstalling would lose', ...lost].join('\n  ')
  return new RefusedError('would_lose_work', message, {
    next: 'land or copy what you want to keep, then run it again with --yes',
    data: { lost },
  })
}

function refuseClosedWorktrees(repository: Repository, { worktrees }: Installation): void {
  if (worktrees.every(({ name }) => canChangeWorktree(repository, name))) return
  throw new CommandError('no_access', `cannot write to '${repository.commonDir}/worktrees'`, {
    next: 'run the command outside the sandbox',
  })
}

async function removeEverything(
  repository: Repository,
  { checkouts, worktrees, homes }: Installation,
  tally: Tally,
): Promise<Tally> {
  for (const { name, path } of worktrees) {
    if (path) [path, join(path, '../../private', name)].forEach(removeAll)
    unregisterWorktree(repository, name)
  }
  for (const home of homes) removeHome(home, tally)
  for (const checkout of checkouts) await removeAgentSetup(checkout, tally)
  for (const checkout of checkouts) await removeRecords(checkout.repository, tally)
  await removeSettings(repository, tally)
  await removeRefs(repository, tally)
  for (const folder of ['/.hop/', '/.hyperion/']) {
    const isLeft = checkouts.some((checkout) => existsSync(checkout.repository.root + folder))
    if (!isLeft) unexclude(repository, folder)
  }
  // Writing refs leaves a folder of ours, so this comes after them.
  removeFromGitFolder(repository.commonDir)
  return { removed: tally.removed, left: [...new Set(tally.left)] }
}

async function tearDownWorkspaces(host: Host, checkout: Repository, tally: Tally): Promise<void> {
  // Records that cannot be read have been named as a loss.
  const project = await findProject({ ...host, ...callerAtTop(checkout) }).catch(() => undefined)
  if (!project) return
  for (const attempt of project.attempts.withWorkspace()) {
    const open = worktreeOf(project, attempt)
    const failure = open && (await tearDown(project, { attempt, open }))
    if (failure) tally.left.push(`whatever '${attempt.name}' set up: ${failure}`)
  }
}

/** Removes Hop's own parts of a home. Whatever else is in it stays, and so does the folder. */
function removeHome(home: string, tally: Tally): void {
  if (!unlessAbsent(() => lstatSync(home))?.isDirectory()) return
  binsOf(home).forEach(removeAll)
  for (const name of [...Object.values(FOLDERS), 'private', 'trash', '.']) {
    // The symlinks lead to sibling projects that the worktrees depend on.
    const isSpent = pathsIn(join(home, name)).every(
      (path) => basename(path) === '.gitignore' || lstatSync(path).isSymbolicLink(),
    )
    if (isSpent && unlessAbsent(() => lstatSync(join(home, name)))?.isDirectory())
      removeAll(join(home, name))
  }
  if (existsSync(home)) tally.left.push(`'${home}' holds files that are not this repository's`)
  else tally.removed.push(home)
}

async function removeRecords(checkout: Repository, tally: Tally): Promise<void> {
  removeAbandonedStaging(checkout)
  const journals = join(checkout.root, '.hyperion')
  if (await isTracked(checkout, join(journals, '.gitignore'))) {
    tally.left.push(`the repository tracks '${journals}'`)
  } else if (unlessAbsent(() => lstatSync(journals))?.isDirectory()) {
    removeAll(journals)
    tally.removed.push(journals)
  }
  tally.removed.push(...removeFromGitFolder(checkout.gitDir))
  for (const path of declaredSubmodules(checkout)) {
    const submodule = checkoutAt(checkout, path)
    if (submodule && (await hasOurRecords(submodule)))
      tally.left.push(
        `the submodule '${submodule.root}' has records of its own: run this there too`,
      )
  }
}

async function hasOurRecords(repository: Repository): Promise<boolean> {
  const { size } = await listRefs(repository, 'refs/hop/')
  return size > 0 || existsSync(storeFolderOf(repository))
}

function removeFromGitFolder(folder: string): string[] {
  const own = pathsIn(folder).filter((path) => OWN_NAME_IN_GIT_FOLDER.test(basename(path)))
  own.forEach(removeAll)
  return own
}

async function removeRefs(repository: Repository, tally: Tally): Promise<void> {
  for (const folder of REF_FOLDERS) {
    const refs = [...(await listRefs(repository, `${folder}/`)).keys()]
    if (refs.length > 0) {
      await deleteRefs(repository, refs)
      tally.removed.push(`${plural(refs.length, 'ref')} under ${folder}`)
    }
    for (const top of ['.', 'logs']) removeAll(join(repository.commonDir, top, folder))
  }
}
