import { readConfig } from '../../git/repository/config.js'
import { GitMode } from '../../git/objects/entry.js'
import { readIndex } from '../../git/index/index-reader.js'
import { CommandError, type ErrorDetails, RaceError } from '../../system/errors.js'
import { byPath, childOf, isWithin, pathText, ROOT, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { READ_PROBLEMS } from '../files/unreadable.js'
import { loadCheckoutRecord } from './checkout-record.js'
import { withoutStat } from '../files/entry.js'
import { asGitEntry, baselineOf } from './git-baseline.js'
import { gitSettings } from './ignore-rules-on-disk.js'
import type { StatCache } from './stat-cache.js'
import type { Difference, WorktreeStatus, StatusReader, StatusRequest } from './status.js'
import { WorkingTreePool } from './working-tree-pool.js'
import type { WorkingTree } from './working-tree.js'

/** Reads a worktree's status in this process, without asking the server. */
export class LocalStatusReader implements StatusReader {
  private readonly pool: WorkingTreePool

  constructor(options: { watch: boolean } | WorkingTreePool) {
    this.pool = options instanceof WorkingTreePool ? options : new WorkingTreePool(options.watch)
  }

  status(request: StatusRequest): Promise<WorktreeStatus> {
    return this.pool.use(request.repository, request.statCacheFile, (worktree) =>
      status(worktree(), request),
    )
  }

  /** With no root, stops watching every worktree. */
  forget(root?: string): Promise<void> {
    return this.pool.forget(root)
  }
}

async function status(worktree: WorkingTree, request: StatusRequest): Promise<WorktreeStatus> {
  const { repository, maxFileSize, scan } = request
  const baseline = baselineOf(repository, request.tree)
  const config = await readConfig(repository)
  const rules = {
    track: [],
    skip: [],
    maxFileSize,
    entersRepositories: false,
    ...gitSettings(repository, config),
  }
  if (worktree.statCache.directories.size === 0) loadCheckoutRecord(worktree.statCache, repository)
  await worktree.refresh({ rules, scan })

  const { statCache, coverage } = worktree
  const changes = await statCache.changesFrom(baseline)
  const matters = (unreadable: TreePath): boolean =>
    !request.skipsUnreadable ||
    changes.some(({ path, before }) => before && isWithin(path, unreadable))
  refuseUnreadable(statCache, [...statCache.unreadable].filter(matters).sort())
  const found = new Map<TreePath, Difference>()
  for (const { path, before, after } of changes) {
    if (after?.kind === 'unreadable') continue
    const inTree = asGitEntry(before)
    const isDirectory = after?.kind === 'directory'
    // As in `git status`: a submodule that is not checked out, or a path outside a sparse checkout.
    const isHiddenByGit = isDirectory
      ? inTree?.mode === GitMode.gitlink
      : !after && readIndex(repository.gitDir).skips(path)
    if (!isHiddenByGit)
      found.set(path, { path, inTree, onDisk: isDirectory ? undefined : withoutStat(after) })
  }
  for (const path of coverage.repositories.keys()) {
    if (path === ROOT) continue
    const onDisk = withoutStat(statCache.get(childOf(path, '.git')))
    found.set(path, { path, inTree: asGitEntry(statCache.baselineDiff?.stored.get(path)), onDisk })
  }
  return {
    differences: [...found.values()].sort(byPath),
    ignored: statCache
      .uncoveredPaths()
      .filter((path) => !coverage.isOutOfBounds(path))
      .sort(),
    emptyDirectories: statCache.emptyDirectories(),
  }
}

/** A Git tree has no way to say "unknown": a path that was left out of it would be a deletion. */
function refuseUnreadable(statCache: StatCache, unreadable: TreePath[]): void {
  if (unreadable.length === 0) return
  const problem = statCache.get(unreadable[0]!)!.problem!
  const paths = unreadable.filter((path) => statCache.get(path)!.problem === problem).map(pathText)
  const message = `${quoteList(paths)} ${READ_PROBLEMS[problem]}`
  const advice = (remedy: string): ErrorDetails => ({
    next: `${remedy}, or ignore it in .gitignore, then run the command again`,
    data: { paths },
  })
  if (problem === 'changing')
    throw new RaceError('file_busy', message, advice('stop what is writing it'))
  const remedy = problem === 'no_access' ? 'make it readable' : 'move it away'
  throw new CommandError(problem, message, advice(remedy))
}
