// Names the work that exists only in what an uninstall deletes.
import { readFileSync } from 'node:fs'
import { stagedTree } from '../../git/index/staging.js'
import { branchName } from '../../git/refs/branch-name.js'
import { operationUnderWay } from '../../git/repository/operation.js'
import type { Caller } from '../../git/repository/repository.js'
import { isAllLanded } from '../../hop/attempts/landed.js'
import { storeContent } from '../../hop/attempts/save-work.js'
import { unsharedSubmodule } from '../../hop/attempts/submodule-work.js'
import { withAttemptLock, worktreeOf } from '../../hop/attempts/workspace.js'
import { childrenOf } from '../../hop/checkout/files/folders.js'
import { statusOf } from '../../hop/checkout/files/worktree.js'
import { finishInterruptedLanding } from '../../hop/landing/interrupted.js'
import { findProject } from '../../hop/open-project.js'
import type { Host, Project } from '../../hop/project.js'
import type { Attempt } from '../../hop/store/attempts.js'
import type { PooledWorktree } from '../../hop/store/worktrees.js'
import { packageFolderOf } from '../../hop/workspaces/dependency-files.js'
import { openWorktree, pathOf } from '../../hop/workspaces/pool/pooled-worktree.js'
import { withCheckpoints } from '../../hyperion/open.js'
import { finishInterrupted } from '../../hyperion/restore/interrupted.js'
import { toCommandError } from '../../system/errors.js'
import { findFolderUsers } from '../../system/open-files.js'
import { onDisk, pathText, type TreePath } from '../../system/tree-path.js'
import { plural, quoteList } from '../../system/wording.js'
import { statPath } from '../../worktree/files/read-entry.js'
import { callerAtTop } from '../caller-at-top.js'
import { binsOf, type Installation } from './installation.js'

type Loss = string | false | null | undefined

/** An interrupted landing or rollback is finished first, since its backups are about to go. */
export async function findLosses(host: Host, installation: Installation): Promise<string[]> {
  const losses: Loss[] = []
  const lookIn = async (caller: Caller, find: (host: Host) => Promise<Loss[]>): Promise<void> => {
    const found = await find({ ...host, ...caller }).catch((error: unknown) => [
      `records of '${caller.cwd}' that cannot be read: ${toCommandError(error).message}`,
    ])
    losses.push(...found)
  }
  for (const { repository } of installation.checkouts) {
    for (const find of [hopLosses, hyperionLosses]) await lookIn(callerAtTop(repository), find)
  }
  const { env } = installation.checkouts[0]!.repository
  const processUsing = await findFolderUsers()
  for (const path of installation.worktrees.flatMap(({ path }) => path ?? [])) {
    await lookIn({ cwd: path, env }, hyperionLosses)
    const pid = processUsing(path)
    losses.push(pid !== undefined && `whatever process ${pid} is doing in '${path}'`)
  }
  for (const home of installation.homes)
    losses.push(binsOf(home).length > 0 && `the files that workspaces left in '${home}/trash'`)
  return losses.filter((loss) => typeof loss === 'string')
}

function hyperionLosses(host: Host): Promise<Loss[]> {
  return withCheckpoints<Loss[]>(
    host,
    { watch: false },
    async (hyperion) => {
      await finishInterrupted(hyperion)
      const { length } = hyperion.store.checkpoints.active()
      return [length > 0 && `${plural(length, 'checkpoint')} of '${host.cwd}'`]
    },
    () => [],
  )
}

async function hopLosses(host: Host): Promise<Loss[]> {
  const project = await findProject(host)
  if (!project) return []
  await finishInterruptedLanding(project)
  const losses: Loss[] = project.lineages
    .branchesBehind()
    .map((branch) => `landings that the branch '${branchName(branch)}' does not hold yet`)
  for (const attempt of project.attempts.all()) losses.push(...(await lossesOf(project, attempt)))
  for (const row of project.worktrees.all()) losses.push(await straysIn(project, row))
  return losses
}

async function lossesOf(project: Project, attempt: Attempt): Promise<Loss[]> {
  const subject = `the ${attempt.status} attempt '${attempt.name}'`
  const isSafe = (tree: string): boolean =>
    tree === project.states.get(attempt.baseId).tree ||
    isAllLanded(project, attempt, tree) ||
    project.taskBranches.hasTree(attempt.id, tree)
  // The last proposal may be waiting for review, while the workspace has moved on.
  const [proposal] = project.states.proposalsOf(attempt.id)
  const unlanded = (tree: string, staged: string | null | undefined): Loss[] => [
    !(isSafe(tree) && isSafe(proposal?.tree ?? tree)) &&
      `the work of ${subject}, which has not landed`,
    !!staged && staged !== tree && !isSafe(staged) && `what is staged in ${subject}`,
  ]
  const row = project.worktrees.ofAttempt(attempt.id)
  if (!row) return unlanded(project.states.get(attempt.headId).tree, attempt.stagedTree)
  const open = worktreeOf(project, attempt)
  if (!open) return [`the work of ${subject}, whose workspace is missing or broken`]
  return withAttemptLock(project, attempt, async () => {
    const content = await storeContent(project, { attempt, open }, { scan: true })
    const operation = operationUnderWay(open.repository)
    const submodule = await unsharedSubmodule({ attempt, open }, content)
    const ignored = irreplaceable(project, row, content.status.ignored)
    return [
      ...unlanded(content.tree, await stagedTree(open.repository)),
      operation && `the ${operation} that is under way in ${subject}`,
      submodule && `work in ${subject}: ${submodule}`,
      ignored.length > 0 && `the ignored files of ${subject}: ${quoteList(ignored)}`,
    ]
  }).catch((error: unknown) => [`the work of ${subject}: ${toCommandError(error).message}`])
}

/** An agent may have gone on editing in a workspace after it gave that up. */
async function straysIn(project: Project, row: PooledWorktree): Promise<Loss> {
  const open = row.kind === 'workspace' && !row.attemptId && openWorktree(project, row)
  if (!open || !row.tree) return undefined
  const { differences, ignored } = await statusOf(open, row.tree, { scan: true })
  const strays = [
    ...differences.map(({ path }) => pathText(path)),
    ...irreplaceable(project, row, ignored),
  ]
  return strays.length > 0 && `edits in '${pathOf(project, row)}': ${quoteList(strays)}`
}

/** The ignored paths that are not installed packages, nor the same as in the user's checkout. */
function irreplaceable(
  project: Project,
  row: PooledWorktree,
  ignored: readonly TreePath[],
): string[] {
  const [top, { root }] = [pathOf(project, row), project.repository]
  const isCopy = (path: TreePath): boolean => {
    const [ours, theirs] = [statPath(top, path), statPath(root, path)]
    if (ours?.isDirectory()) return childrenOf(top, path).every(isCopy)
    if (!ours?.isFile() || !theirs?.isFile() || ours.size !== theirs.size) return false
    return readFileSync(onDisk(top, path)).equals(readFileSync(onDisk(root, path)))
  }
  return ignored
    .filter((path) => path !== '.hyperion' && !packageFolderOf(path) && !isCopy(path))
    .map(pathText)
}
