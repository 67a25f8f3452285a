// Says of an installation what it was installed for, and whether it has been modified since.
import { isDeepStrictEqual } from 'node:util'
import { digest } from '../../../system/digest.js'
import type { PackageManager } from '../../../system/package-managers.js'
import type { TreePath } from '../../../system/tree-path.js'
import { statPath } from '../../../worktree/files/read-entry.js'
import type { Worktree } from '../../checkout/files/worktree.js'
import { type Inputs, inputsChangedAt, inputsOf, managerOf } from './installation.js'
import { withoutLocalPackages } from './local-packages.js'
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

// Some managers write the lock file just after their last package.
const LOCK_FILE_LAG_MS = 1000

/**
 * The user's installation is taken to be for the inputs that were beside it when Hop first saw it.
 * The user's own changes are part of it, but a write through a hard link may be any agent's.
 */
export function examineRoot(location: Location): Source {
  const { worktree, installation } = location
  const top = worktree.repository.root
  const records = readRecord(worktree, 'root') ?? {}
  const known = records[installation]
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
  const record = isKnown
    ? { ...known, sharedWrites }
    : {
        stamp,
        seenAt,
        sharedWrites,
        inputs: inputsOf(top, installation),
        isDoubtful: found.installedAt > 0 && isOutrun(found),
      }
  if (!isDeepStrictEqual(record, known))
    writeRecord(worktree, 'root', { ...records, [installation]: record })
  const written = found.manager.linksFiles ? (Object.keys(sharedWrites) as TreePath[]) : []
  const [patch] = withoutLocalPackages(top, location.folders, written)
  return { ...found, inputs: record.inputs, isDoubtful: record.isDoubtful, patch }
}

/** In a worktree of Hop's, it is as Hop left it, or as an install there left it, or is patched. */
export function examinePooled(location: Location): Source {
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
  return {
    ...found,
    inputs: isOutrun(found) ? undefined : inputsOf(top, installation),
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

/** Whether the inputs were written after the install. */
function isOutrun({ worktree, installation, installedAt }: Source): boolean {
  return inputsChangedAt(worktree.repository.root, installation) > installedAt + LOCK_FILE_LAG_MS
}
