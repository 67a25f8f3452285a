import type { TreePath } from '../../system/tree-path.js'
import type { GitEntry } from '../objects/entry.js'
import type { ObjectFormat } from '../repository/object-format.js'
import { objectFormatOf, type Repository } from '../repository/repository.js'
import { git, type GitOptions, gitRecords, gitText, nulTerminated } from '../repository/run.js'

/** A split index would depend on a second file, which Git expires when it sees fit. */
export const WHOLE_INDEX = ['-c', 'core.splitIndex=false', '-c', 'index.sparse=false']

// Otherwise Git drops the skip-worktree flag of whatever it finds on disk, after looking at it all.
const SETTINGS = [...WHOLE_INDEX, '-c', 'core.sparseCheckout=false']

/** A record for `update-index --index-info`. An undefined entry removes its path. */
export function indexInfo(
  path: TreePath,
  entry: GitEntry | undefined,
  format: ObjectFormat,
): string {
  return `${entry?.mode.toString(8) ?? 0} ${entry?.oid ?? format.noObject}\t${path}`
}

/** An index file of our own, through which Git converts files exactly as it does for the user. */
export class ScratchIndex {
  /** `starts` says whether a filter may run. */
  constructor(
    private readonly repository: Repository,
    private readonly file: string,
    private readonly starts?: 'filters',
  ) {}

  /** An undefined entry removes its path. */
  async set(entries: readonly (readonly [TreePath, GitEntry | undefined])[]): Promise<void> {
    const format = objectFormatOf(this.repository)
    const records = entries.map(([path, entry]) => indexInfo(path, entry, format))
    await this.feed(['update-index', '--add', '--replace', '-z', '--index-info'], records)
  }

  async setTree(tree: string): Promise<void> {
    await git(this.repository, [...SETTINGS, 'read-tree', tree], this.options())
  }

  async writeTree(): Promise<string> {
    return gitText(this.repository, [...SETTINGS, 'write-tree', '--missing-ok'], this.options())
  }

  /** Takes these paths as they are on disk, absent or not. Without `store`, no blob is written. */
  async add(paths: readonly TreePath[], { store }: { store: boolean }): Promise<void> {
    const args = ['update-index', '--add', '--remove', '--replace']
    await this.feed([...args, ...(store ? [] : ['--info-only']), '-z', '--stdin'], paths)
  }

  async skipWorktree(paths: readonly TreePath[]): Promise<void> {
    await this.feed(['update-index', '--skip-worktree', '-z', '--stdin'], paths)
  }

  /** Writes these paths below `folder`. Attributes and filters are those of `workTree`. */
  async checkOut(paths: readonly TreePath[], folder: string, workTree: string): Promise<void> {
    const args = [...SETTINGS, 'checkout-index', `--prefix=${folder}/`, '-z', '--stdin']
    const options = { ...this.options(), input: nulTerminated(paths), starts: 'filters' as const }
    await git({ ...this.repository, root: workTree }, args, options)
  }

  async oids(): Promise<Map<TreePath, string>> {
    const args = [...SETTINGS, 'ls-files', '--stage', '-z']
    const records = await gitRecords(this.repository, args, this.options())
    return new Map(
      records.map((record) => [
        record.slice(record.indexOf('\t') + 1) as TreePath,
        record.split(' ', 2)[1]!,
      ]),
    )
  }

  private async feed(args: string[], records: readonly string[]): Promise<void> {
    if (records.length === 0) return
    const input = nulTerminated(records)
    await git(this.repository, [...SETTINGS, ...args], { ...this.options(), input })
  }

  private options(): GitOptions {
    return { env: { GIT_INDEX_FILE: this.file }, starts: this.starts }
  }
}
