import { readConfig } from '../git/config.js'
import { GitMode } from '../git/entry.js'
import { readIndex } from '../git/index-reader.js'
import { byPath, childOf, ROOT, type TreePath } from '../system/tree-path.js'
import { enterCheckout } from './checkout-record.js'
import { bareEntry } from './entry.js'
import { asGitEntry, baselineOf } from './git-baseline.js'
import { gitSettings } from './live-rules.js'
import type { Difference, Survey, Surveyor, SurveyRequest } from './survey.js'
import { TreePool } from './tree-pool.js'
import type { WorkingTree } from './working-tree.js'

/** Surveys in this process. */
export class LocalSurveyor implements Surveyor {
  private readonly pool: TreePool

  constructor(options: { watch: boolean } | TreePool) {
    this.pool = options instanceof TreePool ? options : new TreePool(options.watch)
  }

  survey(request: SurveyRequest): Promise<Survey> {
    return this.pool.use(request.repository, request.ledgerFile, (tree) => survey(tree(), request))
  }

  /** With no root, stops watching every tree. */
  forget(root?: string): Promise<void> {
    return this.pool.forget(root)
  }
}

async function survey(tree: WorkingTree, request: SurveyRequest): Promise<Survey> {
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
  if (tree.ledger.directories.size === 0) enterCheckout(tree.ledger, repository)
  await tree.refresh({ rules, scan })

  const { ledger, coverage } = tree
  const found = new Map<TreePath, Difference>()
  for (const { path, before, after } of await ledger.changesFrom(baseline)) {
    const inTree = asGitEntry(before)
    const isDirectory = after?.kind === 'directory'
    const isQuiet = isDirectory
      ? inTree?.mode === GitMode.gitlink
      : !after && readIndex(repository.gitDir).skips(path)
    if (!isQuiet)
      found.set(path, { path, inTree, onDisk: isDirectory ? undefined : bareEntry(after) })
  }
  for (const path of coverage.repositories.keys()) {
    if (path === ROOT) continue
    const onDisk = bareEntry(ledger.get(childOf(path, '.git')))
    found.set(path, { path, inTree: asGitEntry(ledger.drift?.stored.get(path)), onDisk })
  }
  return {
    differences: [...found.values()].sort(byPath),
    ignored: ledger
      .uncoveredPaths()
      .filter((path) => !coverage.isOutOfBounds(path))
      .sort(),
    emptyDirectories: ledger.emptyDirectories(),
  }
}
