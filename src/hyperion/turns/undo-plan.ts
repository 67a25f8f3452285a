// What the undo of a turn restores in one worktree, and what it leaves.
import { readIndex } from '../../git/index/index-reader.js'
import { readHead } from '../../git/refs/read.js'
import { ConflictError } from '../../system/errors.js'
import { shellWord } from '../../system/shell-word.js'
import { ancestorsOf, childOf, pathText, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { type Change, type Entry, sameEntry } from '../../worktree/files/entry.js'
import { isUnprotected } from '../changes.js'
import type { Hyperion } from '../context.js'
import { companionsOf, databasesAmong } from '../databases.js'
import type { Scope } from '../restore/scopes.js'
import type { Snapshot } from '../store/snapshot.js'
import { stagingOf } from './measure.js'
import { netChanges, type OwnedStep, type TurnChange } from './ownership.js'

const NEW_DIRECTORY: Entry = { kind: 'directory', mode: 0o755, oid: '', size: 0 }

/** Its tests read the stat cache, so they hold once a restore has refreshed that. */
export class UndoPlan {
  readonly own: Map<TreePath, TurnChange>
  /** Each path as it was before the turn first changed it. */
  readonly versions = new Map<TreePath, Entry | undefined>()
  private readonly staged = new Map<TreePath, OwnedStep['staged'][number]>()

  /** With `skipsEdited`, a file that someone else changed too is left, and refuses nothing. */
  constructor(
    private readonly hyperion: Hyperion,
    private readonly start: Snapshot,
    steps: OwnedStep[],
    private readonly skipsEdited: boolean,
  ) {
    this.own = new Map(netChanges(steps).map((change) => [change.path, change]))
    for (const { path, before } of this.own.values()) {
      this.versions.set(path, before)
      // Someone else may have made the directory during the turn, and removed it since.
      for (const above of before ? ancestorsOf(path) : [])
        if (!this.own.has(above) && !start.get(above)) this.versions.set(above, NEW_DIRECTORY)
    }
    for (const change of steps.flatMap(({ staged }) => staged))
      this.staged.set(change.path, {
        ...(this.staged.get(change.path) ?? change),
        after: change.after,
      })
  }

  get scope(): Scope {
    return {
      hasFile: (path) => this.isRestored(path),
      hasStaged: (path) => this.isUnstaged(path),
      check: (chosen) => this.refuseEdited(chosen),
      turnCommand: `rollback --turn ${this.start.id}`,
    }
  }

  /** The turn's paths that are not as they were before it. */
  pathsStillChanged(): TreePath[] {
    const { statCache } = this.hyperion.worktree()
    return [...this.own.keys()].filter(
      (path) => !sameEntry(this.versions.get(path), statCache.get(path)),
    )
  }

  private isRestored(path: TreePath): boolean {
    const change = this.own.get(path)
    if (!change) return false
    const now = this.hyperion.worktree().statCache.get(path)
    if (now?.kind !== 'directory' || change.before?.kind === 'directory')
      return !this.skipsEdited || !this.withCompanions(path).some((each) => this.isSkipped(each))
    // A directory that the turn made stays if others' files are in it, unless a file needs its place.
    const names = this.hyperion.worktree().statCache.directories.get(path)?.covered.keys() ?? []
    const isEmptied = [...names].every((name) => this.isRestored(childOf(path, name)))
    return isEmptied || (change.before !== undefined && !this.skipsEdited)
  }

  /** A database's files go back together, or not at all. */
  private withCompanions(path: TreePath): TreePath[] {
    const { repository, worktree } = this.hyperion
    const [main] = databasesAmong(repository.root, worktree().statCache, [path])
    return main ? [main, ...companionsOf(main), `${main}-shm` as TreePath] : [path]
  }

  private isSkipped(path: TreePath): boolean {
    const before = this.versions.has(path) ? this.versions.get(path) : this.start.get(path)
    const after = this.hyperion.worktree().statCache.get(path)
    return !sameEntry(before, after) && this.isEdited({ path, before, after })
  }

  /** Index entries go back to the turn's start, and only if the turn alone has changed them. */
  private isUnstaged(path: TreePath): boolean {
    const change = this.staged.get(path)
    return (
      change?.before === stagingOf(this.start.index.holderOf(path), path) &&
      change.after === stagingOf(readIndex(this.hyperion.repository.gitDir), path)
    )
  }

  /** Whether undoing `change`, which leads to what is on disk, would undo another's work. */
  private isEdited(change: Change): boolean {
    const own = this.own.get(change.path)
    if (isUnprotected(change)) return false
    if (!own) return change.after !== undefined
    return own.isShared || !sameEntry(own.after, change.after)
  }

  private refuseEdited(chosen: Change[]): void {
    const paths = chosen.filter((change) => this.isEdited(change)).map(({ path }) => pathText(path))
    if (paths.length === 0) return
    const { repository } = this.hyperion
    const hasHeadMoved = readHead(repository).commit !== this.start.manifest.head.commit
    const target = hasHeadMoved ? `${this.start.id} --files-only` : this.start.id
    const words = paths.length > 3 ? 'PATH…' : paths.map((path) => shellWord(path)).join(' ')
    throw new ConflictError(
      'edited_since',
      `${quoteList(paths)} was changed by the turn and by someone else`,
      {
        next:
          "add '--skip-edited' to undo all else; or to undo both sides' edits, first run " +
          `'git hyperion rollback ${target} -- ${words}' in '${repository.root}'`,
        data: { paths },
      },
    )
  }
}
