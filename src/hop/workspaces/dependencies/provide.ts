// Gives a worktree the installations that its lock files ask for. Each worktree has its own: with
// the root's, a check in a monorepo would load the root's copy of a sibling package.
import { isAbsence, RaceError, RefusedError } from '../../../system/errors.js'
import { isWithin, onDisk, parentOf, pathText, type TreePath } from '../../../system/tree-path.js'
import { statPath } from '../../../worktree/files/read-entry.js'
import { removeAll } from '../../checkout/files/folders.js'
import type { Project } from '../../project.js'
import { hasParents } from '../copy.js'
import { type OpenWorktree, untracked } from '../pool/pooled-worktree.js'
import { setAside } from '../pool/trash.js'
import { type Choice, chooseSources, type Holders } from './choose.js'
import { adoptPackages, copyPackages, refreshPackages, removePackages } from './copy-packages.js'
import { type Source, survey } from './sources.js'
import { type Packages, samePackages } from './survey.js'

const TRIES = 3

/**
 * Returns a note for each installation that may not be the one asked for. `beforeCopying` is told
 * the folders that the worktree is about to have.
 */
export async function provideDependencies(
  project: Project,
  holders: Holders,
  beforeCopying: (folders: TreePath[]) => void,
): Promise<string[]> {
  const open = holders.own.worktree
  const top = open.repository.root
  // Nothing may be removed through a link that an agent put in a folder's place.
  for (const folder of holders.own.folders) {
    if (!statPath(top, folder)?.isDirectory()) removeAll(onDisk(top, folder))
  }
  const copied = new Set(holders.own.folders)
  for (let tries = 0; tries < TRIES; tries++) {
    const choices = await chooseSources(project, {
      ...holders,
      own: { worktree: open, folders: [...copied] },
    })
    const notes = choices.flatMap((choice) => notesOn(open, choice))
    const folders = await placeable(
      open,
      choices.flatMap(({ source }) => source?.folders ?? []),
    )
    beforeCopying(folders)
    for (const folder of folders) copied.add(folder)
    if (!choices.every((choice) => carryOut(project, holders, choice, folders))) continue
    for (const { own, source } of choices) {
      if (source) refreshPackages({ ...own, folders: narrowed(source, folders).folders })
    }
    return notes
  }
  throw new RaceError(
    'workspace_changed',
    'the installed packages changed while they were copied',
    {
      next: 'wait for the install to end, then run the command again',
    },
  )
}

/** Those of the folders that the worktree does not track, and has a directory for. */
async function placeable(open: OpenWorktree, folders: readonly TreePath[]): Promise<TreePath[]> {
  const lacking = await untracked(open, folders.map(parentOf).filter(Boolean))
  const isHoused = (folder: TreePath): boolean =>
    hasParents(open.repository.root, folder) && !lacking.includes(parentOf(folder))
  return untracked(open, folders.filter(isHoused))
}

/** A check is refused if its packages hold a write that went through the manager's hard links. */
function notesOn({ row }: OpenWorktree, { source, doubt }: Choice): string[] {
  if (!source?.patch) return doubt ? [doubt] : []
  const { name, reinstall } = source.manager
  const path = pathText(source.patch)
  const message = `'${path}' was edited in place, and ${name} shares that file among all checkouts`
  const next = `run '${reinstall}' in '${source.worktree.repository.root}'`
  if (row.kind === 'workspace') return [`${message}; ${next}`]
  throw new RefusedError('dependency_patched', message, { next, data: { path } })
}

/** False if the source changed meanwhile. */
function carryOut(
  project: Project,
  holders: Holders,
  choice: Choice,
  folders: readonly TreePath[],
): boolean {
  const { source } = choice
  if (source === choice.own) {
    adoptPackages(source)
    return true
  }
  const own = setPatchesAside(project, holders.own.worktree, choice.own)
  if (!source) {
    removePackages(own)
    return true
  }
  const isIntact = (): boolean =>
    source.worktree === holders.root.worktree ||
    samePackages(survey(source).packages, source.packages)
  try {
    return copyPackages(narrowed(source, folders), own, isIntact)
  } catch (error) {
    if (isAbsence(error)) return false
    throw error
  }
}

/** What an agent edited by hand goes to the trash, since no install can bring it back. */
function setPatchesAside(project: Project, open: OpenWorktree, own: Source): Source {
  if (!own.patches?.length) return own
  setAside(project, open.row, own.patches)
  return survey(own)
}

function narrowed(source: Source, wanted: readonly TreePath[]): Source {
  const folders = source.folders.filter((folder) => wanted.includes(folder))
  if (folders.length === source.folders.length) return source
  const packages = Object.entries(source.packages).filter(([path]) =>
    folders.some((folder) => isWithin(path as TreePath, folder)),
  )
  return { ...source, folders, packages: Object.fromEntries(packages) as Packages }
}
