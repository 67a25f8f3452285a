// Names the work that exists only in what an uninstall deletes.

import { branchName } from '../../git/refs/branch-name.js'
import { operationUnderWay } from '../../git/repository/operation.js'
import { isAllLanded } from '../../hop/attempts/landed.js'
import { storeContent } from '../../hop/attempts/save-work.js'
import { unsharedSubmodule } from '../../hop/attempts/submodule-work.js'
import { withAttemptLock, worktreeOf } from '../../hop/attempts/workspace.js'
import { statusOf } from '../../hop/checkout/files/worktree.js'
import { finishInterruptedLanding } from '../../hop/landing/interrupted.js'
import { findProject } from '../../hop/open-project.js'
import type { Host, Project } from '../../hop/project.js'
import type { Attempt } from '../../hop/store/attempts.js'
import { copiedPaths, type PooledWorktree } from '../../hop/store/worktrees.js'
import { openWorktree, pathOf } from '../../hop/workspaces/pool/pooled-worktree.js'
import { withCheckpoints } from '../../hyperion/open.js'
import { finishInterrupted } from '../../hyperion/restore/interrupted.js'
import { toCommandError } from '../../system/errors.js'

import { findFolderUsers } from '../../system/open-files.js'
import { pathText, type TreePath } from '../../system/tree-path.js'
import { plural, quoteList } from '../../system/wording.js'
import { callerIn } from '../caller-in.js'
import { binsOf, type Installation } from './checkouts.js'

type Loss = string | false | null | undefined

/** Installed dependencies, build output and our own files can be made again. */
const REPLACEABLE = /(^|\/)(node_modules|\.venv|target|\.hyperion)(\/|$)/

/** An interrupted landing or rollback is finished first, since its backups are about to go. */
export async function findLosses(host: Host, installation: Installation): Promise<string[]> {
  const losses: Loss[] = []
  for (const { repository } of installation.checkouts) {
    for (const find of [hopLosses, hyperionLosses]) {
      const found = await find({ ...host, ...callerIn(repository) }).catch((error: unknown) => [
        `records of '${repository.root}' that cannot be read: ${toCommandError(error).message}`,
      ])
      losses.push(...found)
    }
  }
  const processUsing = await findFolderUsers()
  for (const { path } of installation.worktrees) {
    const pid = path && processUsing(path)
    losses.push(!!pid && `whatever process ${pid} is doing in '${path}'`)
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
  const unlanded = (tree: string): Loss =>
    !isAllLanded(project, attempt, tree) &&
    !project.taskBranches.hasTree(attempt.id, tree) &&
    `the work of ${subject}, which has not landed`
  const row = project.worktrees.ofAttempt(attempt.id)
  if (!row) return [unlanded(project.states.get(attempt.headId).tree)]
  const open = worktreeOf(project, attempt)
  if (!open) return [`the work of ${subject}, whose workspace is missing or broken`]
  return withAttemptLock(project, attempt, async () => {
    const content = await storeContent(project, { attempt, open }, { scan: true })
    const operation = operationUnderWay(open.repository)
    const submodule = await unsharedSubmodule({ attempt, open }, content)
    const ignored = irreplaceable(row, content.status.ignored)
    return [
      unlanded(content.tree),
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
  const strays = [...differences.map(({ path }) => pathText(path)), ...irreplaceable(row, ignored)]
  return strays.length > 0 && `edits in '${pathOf(project, row)}': ${quoteList(strays)}`
}

function irreplaceable(row: PooledWorktree, paths: readonly TreePath[]): string[] {
  const copies = new Set(copiedPaths(row))
  const own = paths.filter((path) => !copies.has(path)).map(pathText)
  return own.filter((path) => !REPLACEABLE.test(path))
}
