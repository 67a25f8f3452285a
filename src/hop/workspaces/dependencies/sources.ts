// Says of an installation what it was installed for, and whether it has been modified since.
import { isDeepStrictEqual } from 'node:util'
import { digest } from '../../../system/digest.js'
import type { PackageManager } from '../../../system/package-managers.js'
import type { TreePath } from '../../../system/tree-path.js'
import { statPath } from '../../../worktree/files/read-entry.js'
import type { Worktree } from '../../checkout/files/worktree.js'
import { type Inputs, inputsChangedSince, inputsOf, managerOf } from './installation.js'
import { withoutLocalPackages } from './local-packages.js'
import { membersOnDisk } from './members.js'
import { readRecord, writeRecord } from './records.js'
import {
  changedPackages,
  endOfInstall,
  findPatches,
  pathsOf,
  samePackages,
  type Survey,
  surveyFolders,
} from './survey.js'

/** An installation, and those of its folders that one worktree has. */
export interface Location {
  worktree: Worktree
  installation: TreePath
  folders: readonly TreePath[]
}

export interface Source extends Location, Survey {
  manager: PackageManager
  installedAt: number
  /** It comes from an install in that worktree, and is no copy. */
  isNew?: boolean
  /** What it was installed for, if that is known. */
  inputs?: Inputs
  /** It may have been installed for other inputs. */
  isDoubtful?: boolean
  /** A path that was changed after the install. */
  patch?: TreePath
  /** All such paths, where there is an install or a copy to compare with. */
  patches?: TreePath[]
}

/**
 * The user's installation is taken to be for the inputs that were beside it when Hop first saw it.
 * The user's own changes are part of it, but a write through a hard link may be any agent's.
 */
export async function examineRoot(location: Location): Promise<Source> {
  const { worktree, installation } = location
  const top = worktree.repository.root
  const known = readRecord(worktree, 'root')?.[installation]
  const seenAt = Date.now()
  const found = survey(location, known?.seenAt)
  if (isEmpty(found)) return found
  const stamp = String(found.installedAt || digest(JSON.stringify(found.packages)))
  const isKnown = known?.stamp === stamp
  // A new install mends such a write only if it replaces the file.
  const unmended = Object.entries(known?.sharedWrites ?? {}).filter(
    ([path, time]) => statPath(top, path as TreePath)?.mtimeMs === time,
  )
  const sharedWrites = { ...Object.fromEntries(unmended), ...(isKnown ? found.sharedWrites : {}) }
  const first = isKnown ? known : { stamp, seenAt, ...(await presentInputs(found)) }
  const members = first.inputs.members ?? (await presentInputs(found)).inputs.members
  const record = { ...first, inputs: { ...first.inputs, members }, sharedWrites }
  if (!isDeepStrictEqual(record, known))
    writeRecord(worktree, 'root', { ...readRecord(worktree, 'root'), [installation]: record })
  const written = found.manager.linksFiles ? (Object.keys(sharedWrites) as TreePath[]) : []
  const [patch] = withoutLocalPackages(top, location.folders, written)
  return { ...found, inputs: record.inputs, isDoubtful: record.isDoubtful, patch }
}

/** An installation in a worktree of Hop's is as Hop or an install there left it, or is patched. */
export async function examinePooled(location: Location): Promise<Source> {
  const { worktree, installation, folders } = location
  const top = worktree.repository.root
  const found = survey(location)
  if (isEmpty(found)) return found
  // Read after the survey, the record shows a copy that another command began meanwhile.
  const record = readRecord(worktree, 'copies')?.[installation]
  const { packages, installedAt } = found
  if (record && samePackages(record.packages, packages)) return { ...found, inputs: record.inputs }
  if (installedAt <= (record?.installedAt ?? 0)) {
    const patches = changedPackages(record?.packages ?? {}, packages)
    return { ...found, patch: patches[0] ?? installation, patches }
  }
  const patches = withoutLocalPackages(
    top,
    folders,
    findPatches(top, folders, installedAt, record?.copiedAt),
  )
  // Another command may be removing the worktree.
  const present = await presentInputs(found).catch(() => undefined)
  return {
    ...found,
    inputs: present?.isDoubtful ? undefined : present?.inputs,
    patch: patches[0],
    patches,
    isNew: true,
  }
}

export function survey(
  { worktree, installation, folders }: Location,
  sharedSince?: number,
): Source {
  const top = worktree.repository.root
  const manager = managerOf(top, installation)
  const found = surveyFolders(top, folders, sharedSince)
  const installedAt = endOfInstall(top, installation, found.packages, manager)
  return { worktree, installation, folders, manager, installedAt, ...found }
}

export function isEmpty({ packages }: Pick<Survey, 'packages'>): boolean {
  return pathsOf(packages).length === 0
}

/** The inputs that lie beside an installation now. They are in doubt if they are newer than it. */
async function presentInputs({
  worktree,
  installation,
  installedAt,
}: Source): Promise<{ inputs: Inputs; isDoubtful: boolean }> {
  const top = worktree.repository.root
  const members = await membersOnDisk(worktree, installation)
  return {
    inputs: inputsOf(top, installation, members),
    isDoubtful: installedAt > 0 && inputsChangedSince(top, installation, members, installedAt),
  }
}
