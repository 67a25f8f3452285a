// Saves a workspace's content as a Git tree, and records such trees as the attempt's states.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { diffIndex } from '../../git/diff/tree-listing.js'
import { readIndex } from '../../git/index/index-reader.js'
import { GitMode, isGitlink } from '../../git/objects/entry.js'
import { editTree, type TreeEdit } from '../../git/objects/trees.js'
import { readHead } from '../../git/refs/read.js'
import { onDisk, type TreePath } from '../../system/tree-path.js'
import type { WorktreeStatus } from '../../worktree/status/status.js'
import { sparseMatcher } from '../checkout/files/path-rules.js'
import { toGitChanges } from '../checkout/files/to-git.js'
import { configOf, statusOf } from '../checkout/files/worktree.js'
import type { Project } from '../project.js'
import { createState, type NewState } from '../proof/create-state.js'
import type { Attempt } from '../store/attempts.js'
import type { State } from '../store/state-format.js'
import { historyWithoutCopiedFiles, withoutCopiedFiles } from './copied-files.js'
import { backupTest } from './unmerged.js'
import type { Workspace } from './workspace.js'

export interface StoredContent {
  tree: string
  /** The workspace's HEAD, which may be a commit of the agent's. */
  commit: string
  status: WorktreeStatus
}

/** Writes the tree that `git add -A` would stage in the workspace. It makes no state. */
export async function storeContent(
  project: Project,
  workspace: Workspace,
  { scan = false, status: known }: { scan?: boolean; status?: WorktreeStatus } = {},
): Promise<StoredContent> {
  const { attempt, open } = workspace
  const head = readHead(open.repository).commit ?? attempt.commit
  const commit = await historyWithoutCopiedFiles(project, workspace, head)
  const last = project.states.get(attempt.headId).tree
  const status = known ?? (await statusOf(open, last, { scan }))
  const isBackup = backupTest(project, attempt.id)
  const own = status.differences.filter(({ path, inTree }) => inTree ?? !isBackup(path))
  const differences = await withoutCopiedFiles(project, workspace, own)
  const changes = await toGitChanges(open, differences, { store: true })
  const onDisk = await editTree(project.repository, last, changes)
  const tree = await editTree(project.repository, onDisk, await onlyInIndex(workspace, onDisk))
  return { tree, commit, status }
}

/** The attempt's newest state if it holds all that the workspace does, else a new checkpoint. */
export async function saveWork(
  project: Project,
  workspace: Workspace,
  content?: StoredContent,
): Promise<State> {
  const { attempt } = workspace
  const { tree, commit } = content ?? (await storeContent(project, workspace))
  const last = project.states.get(attempt.headId)
  if (last.tree === tree && attempt.commit === commit) return last
  return appendState(project, workspace, { kind: 'checkpoint', tree, commit })
}

export interface NextState extends Partial<NewState> {
  kind: NewState['kind']
  tree: string
  /** The workspace's HEAD, which the state keeps alive. */
  commit: string
}

/** Makes the attempt's next state. `inTransaction` runs in the transaction that stores it. */
export function appendState(
  project: Project,
  { attempt, open }: { attempt: Attempt; open?: Workspace['open'] },
  { commit, edges = [], keeps = [], ...wanted }: NextState,
  inTransaction?: (state: State) => void,
): Promise<State> {
  const base = wanted.base ?? project.states.get(attempt.baseId)
  const next = {
    taskId: attempt.taskId,
    attemptId: attempt.id,
    agent: attempt.agent,
    ...wanted,
    base,
    edges: [{ type: 'follows' as const, target: attempt.headId }, ...edges],
    keeps: [commit, ...keeps].filter((kept) => kept !== base.commit),
  }
  return createState(project, next, (state) => {
    project.attempts.update(attempt, { headId: state.id, baseId: base.id, commit })
    if (open) project.worktrees.update(open.row, { tree: state.tree })
    inTransaction?.(state)
  })
}

/**
 * What the agent staged or committed that the disk cannot show: paths outside a sparse checkout,
 * submodules without a checkout, and executable bits that Git is told to distrust.
 */
async function onlyInIndex(workspace: Workspace, tree: string): Promise<TreeEdit[]> {
  const { repository } = workspace.open
  const config = await configOf(workspace.open)
  const trustsModes = config.flag('core.fileMode', true)
  const sparse = sparseMatcher(repository, config)
  if (trustsModes && !sparse && !existsSync(join(repository.root, '.gitmodules'))) return []

  const isOnDisk = (path: string): boolean => existsSync(onDisk(repository.root, path as TreePath))
  const isFile = (mode = 0): boolean => mode === GitMode.file || mode === GitMode.executable
  return (await diffIndex(repository, tree)).flatMap(({ path, before, after }): TreeEdit[] => {
    if (sparse && !isOnDisk(path)) {
      const isLeftOut = after ? readIndex(repository.gitDir).skips(path) : !sparse(path)
      return isLeftOut ? [{ path, after }] : []
    }
    if (isGitlink(after) && isOnDisk(path) && !isOnDisk(`${path}/.git`)) return [{ path, after }]
    const modeDiffers = isFile(before?.mode) && isFile(after?.mode) && before!.mode !== after!.mode
    return !trustsModes && modeDiffers ? [{ path, after: { ...before!, mode: after!.mode } }] : []
  })
}
