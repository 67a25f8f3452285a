import { readConfig } from '../git/config.js'
import { readIndex } from '../git/index-file.js'
import type { Repository } from '../git/repository.js'
import { type GitEntry, GitMode, listTree } from '../git/tree-listing.js'
import { treeChanges } from '../git/trees.js'
import { byPath, childOf, ROOT, type TreePath } from '../system/tree-path.js'
import { bareEntry, type Entry } from './entry.js'
import type { Baseline } from './ledger.js'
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
  const { repository, maxFileSize, scan, fresh } = request
  const baseline = baselineOf(repository, request.tree)
  const [config, vouchedFor] = await Promise.all([
    readConfig(repository),
    fresh ? baseline.entries() : undefined,
  ])
  const rules = {
    track: [],
    skip: [],
    maxFileSize,
    entersRepositories: false,
    ...gitSettings(repository, config),
  }
  await tree.refresh({ rules, scan, vouchedFor })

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

function baselineOf(repository: Repository, id: string): Baseline {
  let listing: Promise<Map<TreePath, GitEntry>> | undefined
  return {
    id,
    same: (stored, seen) => {
      const [a, b] = [asGitEntry(stored), asGitEntry(seen)]
      return a?.oid === b?.oid && a?.mode === b?.mode
    },
    entries: async () => {
      const entries = new Map<TreePath, Entry>()
      for (const [path, entry] of await (listing ??= listTree(repository, id)))
        entries.set(path, asEntry(entry))
      return entries
    },
    entriesDifferingFrom: (older) =>
      treeChanges(repository, older, id).then(
        (changes) => new Map(changes.map(({ path, after }) => [path, after && asEntry(after)])),
        // The older tree may have been pruned.
        () => undefined,
      ),
  }
}

/** A gitlink stands in the baseline as a `gitdir` with an id, which nothing on disk equals. */
function asEntry({ mode, oid }: GitEntry): Entry {
  const kind = mode === GitMode.gitlink ? 'gitdir' : mode === GitMode.symlink ? 'symlink' : 'file'
  return { kind, mode: mode & 0o777, oid, size: 0 }
}

function asGitEntry(entry: Entry | undefined): GitEntry | undefined {
  if (!entry?.oid || entry.kind === 'gitfile') return undefined
  const { kind, oid } = entry
  if (kind === 'gitdir') return { mode: GitMode.gitlink, oid }
  if (kind === 'symlink') return { mode: GitMode.symlink, oid }
  return { mode: entry.mode & 0o100 ? GitMode.executable : GitMode.file, oid }
}
