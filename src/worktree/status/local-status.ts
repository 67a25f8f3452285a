import { readConfig } from '../../git/repository/config.js'
import { GitMode } from '../../git/objects/entry.js'
import { readIndex } from '../../git/index/index-reader.js'
import { byPath, childOf, ROOT, type TreePath } from '../../system/tree-path.js'
import { loadCheckoutRecord } from './checkout-record.js'
import { withoutStat } from '../files/entry.js'
import { asGitEntry, baselineOf } from './git-baseline.js'
import { gitSettings } from './ignore-rules-on-disk.js'
import type { Difference, WorktreeStatus, StatusReader, StatusRequest } from './status.js'
import { TreePool } from './tree-pool.js'
import type { WorkingTree } from './working-tree.js'

/** Reads a working tree's status in this process, without asking the server. */
export class LocalStatusReader implements StatusReader {
  private readonly pool: TreePool

  constructor(options: { watch: boolean } | TreePool) {
    this.pool = options instanceof TreePool ? options : new TreePool(options.watch)
  }

  status(request: StatusRequest): Promise<WorktreeStatus> {
    return this.pool.use(request.repository, request.statCacheFile, (tree) =>
      status(tree(), request),
    )
  }

  /** With no root, stops watching every tree. */
  forget(root?: string): Promise<void> {
    return this.pool.forget(root)
  }
}

async function status(tree: WorkingTree, request: StatusRequest): Promise<WorktreeStatus> {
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
  if (tree.statCache.directories.size === 0) loadCheckoutRecord(tree.statCache, repository)
  await tree.refresh({ rules, scan })

  const { statCache, coverage } = tree
  const found = new Map<TreePath, Difference>()
  for (const { path, before, after } of await statCache.changesFrom(baseline)) {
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
