// Provisioning gives a worktree what Git does not: included files, hooks and dependencies.
import { lstatSync } from 'node:fs'
import { onDisk, type TreePath } from '../../../system/tree-path.js'
import { rootWorktree } from '../../checkout/files/worktree.js'
import { provideUnpublishedCommits } from '../../checkout/submodule-commits.js'
import type { Project } from '../../project.js'
import { copyPath, hasParents, makeParents } from '../copy.js'
import { type Holder, holderOf } from '../dependencies/choose.js'
import { setupAdvice } from '../dependencies/installation.js'
import { provideDependencies } from '../dependencies/provide.js'
import { packageFolders } from '../dependency-files.js'
import { linkPathDependencies } from '../path-dependencies.js'
import { type OpenWorktree, untracked } from '../pool/pooled-worktree.js'
import type { Taken } from '../pool/take.js'
import { includedFiles } from './included-files.js'
import { readRootStatus, type RootStatus } from './root-status.js'
import { distrustChangedSetup, setupCommand } from './setup.js'

export interface Provisioning {
  /** The root's status, if the caller is reading it already. */
  rootStatus?: Promise<RootStatus>
  /** The attempt's workspace, whose dependencies may be newer than the root's. */
  workspace?: OpenWorktree
  onlyDependencies?: boolean
}

interface Sources {
  ignoredInRoot: TreePath[]
  workspace?: Holder
}

/** Provisions the worktree once it is taken, and lends it to `use` with any notes. */
export async function withProvisionedWorktree<T>(
  project: Project,
  taking: Promise<Taken>,
  provisioning: Provisioning,
  use: (open: OpenWorktree, notes: string[]) => Promise<T>,
): Promise<T> {
  const sources = findSources(project, provisioning)
  // Both have ended before either failure is thrown, so that no lock is left held.
  await Promise.allSettled([taking, sources])
  const taken = await taking
  try {
    await linkPathDependencies(project.repository.root, taken.open)
    await provideUnpublishedCommits(project.repository, taken.open.repository, taken.open.row.tree!)
    return await use(taken.open, await copyIn(project, taken, await sources, provisioning))
  } finally {
    taken.lock.release()
  }
}

async function findSources(project: Project, provisioning: Provisioning): Promise<Sources> {
  const [{ ignored }, workspace] = await Promise.all([
    provisioning.rootStatus ?? readRootStatus(project),
    provisioning.workspace && holderOf(provisioning.workspace),
  ])
  return { ignoredInRoot: ignored, workspace }
}

/** Copies what is missing or out of date into a worktree. Returns notes for the user. */
async function copyIn(
  project: Project,
  { open, ignored }: Taken,
  { ignoredInRoot, workspace }: Sources,
  { onlyDependencies }: Provisioning,
): Promise<string[]> {
  const [from, to] = [project.repository.root, open.repository.root]
  const files = onlyDependencies ? [] : await untracked(open, includedFiles(project, ignoredInRoot))
  // The reset may have put a link in the place of a directory that held packages.
  const left = packageFolders(ignored).filter((folder) => hasParents(to, folder))
  const own = { worktree: open, folders: await untracked(open, left) }
  const root = { worktree: rootWorktree(project), folders: packageFolders(ignoredInRoot) }
  // The copies are recorded before they are made, so that no crash can let a secret into a state.
  const record = (folders: readonly TreePath[]): void => {
    const copiedFiles = JSON.stringify([...files, ...folders])
    if (copiedFiles !== open.row.copiedFiles) project.worktrees.update(open.row, { copiedFiles })
  }
  const notes: string[] = []
  if (setupCommand(project.config)) {
    record(await untracked(open, root.folders))
    distrustChangedSetup(project, own)
  } else {
    notes.push(...(await provideDependencies(project, { own, root, workspace }, record)))
    if (ignoredInRoot.includes('.pnp.cjs' as TreePath))
      notes.push(`Yarn's Plug'n'Play files cannot be copied; ${setupAdvice('yarn install')}`)
  }
  for (const path of files) {
    if (makeParents(to, path) && !lstatSync(onDisk(to, path), { throwIfNoEntry: false })) {
      copyPath({ from, to }, path)
    }
  }
  return notes
}
