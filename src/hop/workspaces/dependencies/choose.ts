// Chooses where each installation of a worktree comes from: the root if that matches the worktree's
// inputs, or else a worktree of Hop's in which a matching one is as its install left it.
import { nameOf, pathText, type TreePath } from '../../../system/tree-path.js'
import { statPath } from '../../../worktree/files/read-entry.js'
import { statusOf, type Worktree } from '../../checkout/files/worktree.js'
import type { Project } from '../../project.js'
import { packageFolders } from '../dependency-files.js'
import { openWorktree, type OpenWorktree, untracked } from '../pool/pooled-worktree.js'
import {
  type Inputs,
  inputsChangedAt,
  inputsOf,
  installationOf,
  installCommand,
  lockFilesOf,
  satisfies,
  setupAdvice,
} from './installation.js'
import { membersOfTree } from './members.js'
import { readRecord } from './records.js'
import { examinePooled, examineRoot, isEmpty, type Location, type Source } from './sources.js'

/** A worktree, and the folders of packages that it has. */
export interface Holder<Kind extends Worktree = OpenWorktree> {
  worktree: Kind
  folders: readonly TreePath[]
}

export interface Holders {
  /** The worktree that is being provisioned. */
  own: Holder
  root: Holder<Worktree>
  /** The workspace of the attempt that it is borrowed for. */
  workspace?: Holder
}

export interface Choice {
  own: Source
  /** It may be `own`. With none, the worktree is to have no such installation. */
  source?: Source
  /** Why `source` may not be what the worktree asks for. */
  doubt?: string
}

// These are looked for even if the root lacks them, since an attempt may make the first install.
const TOP_FOLDERS = ['node_modules', '.venv'] as TreePath[]

export async function chooseSources(project: Project, holders: Holders): Promise<Choice[]> {
  const { own, root, workspace } = holders
  const top = own.worktree.repository.root
  const folders = [...TOP_FOLDERS, ...own.folders, ...root.folders, ...(workspace?.folders ?? [])]
  const known = new Map<TreePath, TreePath>()
  const partOf = (folder: TreePath): TreePath => {
    if (!known.has(folder)) known.set(folder, installationOf(top, folder))
    return known.get(folder)!
  }
  const choices: Choice[] = []
  for (const installation of new Set(folders.map(partOf))) {
    const locate = (holder: Holder<Worktree>): Location => ({
      worktree: holder.worktree,
      installation,
      folders: holder.folders.filter((folder) => partOf(folder) === installation),
    })
    choices.push(await choose(project, holders, locate))
  }
  return choices
}

async function choose(
  project: Project,
  holders: Holders,
  locate: (holder: Holder<Worktree>) => Location,
): Promise<Choice> {
  const top = holders.own.worktree.repository.root
  const own = await examinePooled(locate(holders.own))
  const { installation } = own
  // Nothing says what pip installed for, and without uv's links a copy could take gigabytes.
  if (nameOf(installation) === '.venv' && lockFilesOf(top, installation).length === 0)
    return { own }
  const { tree } = holders.own.worktree.row
  const members = await membersOfTree(top, installation, tree!, holders.root.worktree)
  const wanted = inputsOf(top, installation, members)
  const matches = (each: Source): boolean => !isEmpty(each) && satisfies(each.inputs, wanted)
  const root = await examineRoot(locate(holders.root))
  if (matches(root) && !root.isDoubtful) return { own, source: root }

  const isFit = (each: Source): boolean => matches(each) && !each.patch
  if (isFit(own)) return { own, source: own }
  const workspace = holders.workspace && (await examinePooled(locate(holders.workspace)))
  if (workspace && isFit(workspace)) return { own, source: workspace }
  for await (const holder of otherHolders(project, holders, installation, members, wanted)) {
    const source = await examinePooled(locate(holder))
    if (isFit(source)) return { own, source }
  }
  if (matches(root)) return { own, source: root }
  return { own, ...nextBest(own, root, workspace) }
}

/** The other worktrees that were given a matching installation, or have changed their inputs. */
async function* otherHolders(
  project: Project,
  { own, workspace }: Holders,
  installation: TreePath,
  members: readonly TreePath[],
  wanted: Inputs,
): AsyncGenerator<Holder> {
  const seen = [own, workspace].map((holder) => holder?.worktree.row.name)
  for (const row of project.worktrees.all()) {
    const worktree = row.tree && !seen.includes(row.name) && openWorktree(project, row)
    if (!worktree || !statPath(worktree.repository.root, installation)) continue
    const top = worktree.repository.root
    const record = readRecord(worktree, 'copies')?.[installation]
    const mayHaveInstalled =
      inputsChangedAt(top, installation, members) >= (record?.copiedAt ?? 0) &&
      satisfies(inputsOf(top, installation, members), wanted)
    if (!mayHaveInstalled && !satisfies(record?.inputs, wanted)) continue
    const holder = await holderOf(worktree)
    if (holder) yield holder
  }
}

/** Undefined if the worktree cannot be read, as when another command is removing it. */
export async function holderOf(worktree: OpenWorktree): Promise<Holder | undefined> {
  const status = await statusOf(worktree, worktree.row.tree!).catch(() => undefined)
  return status && { worktree, folders: await untracked(worktree, packageFolders(status.ignored)) }
}

/** With no match, the attempt's own install is likelier to do than the root's. */
function nextBest(own: Source, root: Source, workspace?: Source): Omit<Choice, 'own'> {
  const hasOwnInstall = workspace && !isEmpty(workspace) && !workspace.patch && workspace.isNew
  const source = hasOwnInstall ? workspace : isEmpty(root) ? undefined : root
  if (!source && (!workspace || isEmpty(workspace))) return {}
  const { worktree, installation } = own
  const install = installCommand(worktree.repository.root, installation)
  const cause = workspace?.patch
    ? `'${pathText(workspace.patch)}' was changed after the workspace's install, so that is not used`
    : `'${pathText(installation)}' was installed for another lock file or manifest`
  return {
    source,
    doubt: `${cause}; run '${install}' in the workspace, or ${setupAdvice(install)}`,
  }
}
