// Records the worktree, as the stat cache has it, as a checkpoint. All asynchronous work happens in
// `prepare`, so that `write` can run inside one transaction.
import type { IndexFile } from '../../git/index/index-file.js'
import { readIndex } from '../../git/index/index-reader.js'
import { type Head, readHead } from '../../git/refs/read.js'
import { blobId } from '../../git/repository/object-format.js'
import { commitBeingApplied, operationUnderWay } from '../../git/repository/operation.js'
import { newId } from '../../system/ids.js'
import { pathText, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import {
  type Change,
  type Entry,
  hasContent,
  isFile,
  sameEntry,
} from '../../worktree/files/entry.js'
import { readContent, type StatEntry } from '../../worktree/files/read-entry.js'
import { unlessUnreadable } from '../../worktree/files/unreadable.js'
import type { JustRead } from '../changes.js'
import type { Hyperion } from '../context.js'
import { installedFolders } from '../installs.js'
import { describeLeft, listLeft, unreadableIn } from '../left-paths.js'
import { warnOfMissedWrites } from '../missed-writes.js'
import { type CheckpointRow, ID_PREFIX, type Undo } from '../store/checkpoints.js'
import { LARGEST_WHOLE } from '../store/contents.js'
import { type Journal, JOURNAL_VERSION, type Origin } from '../store/journal-file.js'
import { SavedIndex } from '../store/saved-index.js'
import { type Manifest, MANIFEST_VERSION, Snapshot } from '../store/snapshot.js'
import { chooseParent, type ParentSnapshot } from './parent-snapshot.js'
import { saveStagedBlobs } from './staged-blobs.js'
import { findTornFiles } from './torn-files.js'

interface Description {
  origin: Origin
  label?: string
  agent?: string
  session?: string
  /** For what a rollback saves: the checkpoint that it restores, and how to take it back. */
  restores?: string
  undo?: Undo
  /** Modes to record in place of those on disk, for paths that were unlocked in order to be read. */
  modes?: Map<TreePath, number>
}

/** The checkpoints that a user may well roll back to, and that `@N` counts. */
const OFFERED: readonly Origin[] = ['asked', 'run', 'turn-start']

export class CheckpointBuilder {
  readonly id = newId(ID_PREFIX)
  /** What was saved of files that changed between the refresh and `write`. */
  readonly changedWhileSaving = new Map<TreePath, StatEntry | undefined>()
  private readonly memoryOnly: TreePath[] = []

  private constructor(
    private readonly hyperion: Hyperion,
    private readonly justRead: JustRead,
    readonly parent: ParentSnapshot,
    private readonly index: IndexFile,
    readonly head: Head,
    readonly previous: CheckpointRow | undefined,
  ) {}

  static async prepare(hyperion: Hyperion, justRead: JustRead): Promise<CheckpointBuilder> {
    const { repository, store } = hyperion
    const [index, head] = [readIndex(repository.gitDir), readHead(repository)]
    const parent = await chooseParent(hyperion, index, head.commit)
    const previous = store.checkpoints.newest()
    const builder = new CheckpointBuilder(hyperion, justRead, parent, index, head, previous)
    await saveStagedBlobs(hyperion, parent, index, builder.seq)
    return builder
  }

  private get seq(): number {
    return (this.previous?.seq ?? 0) + 1
  }

  /** Call inside a transaction. The caller writes the journal's file from the returned record. */
  write(description: Description): { snapshot: Snapshot; journal: Journal } {
    const { store, repository, worktree } = this.hyperion
    const { id, seq, parent } = this
    const { base } = parent.snapshot
    const writtenBefore = store.contents.bytesWritten
    const { origin, label = null, agent = null, session = null } = description
    const changes = this.withModes(this.saveContents(origin !== 'redo'), description.modes)
    const manifest = this.manifestWith(changes)
    if (origin === 'redo') manifest.unscannedAt = worktree().unscannedAt
    else this.warnOfGaps(manifest, changes)
    // A rollback leaves a file that has just changed, so a redo must too.
    const paths = description.undo?.paths.filter((path) => !this.changedWhileSaving.has(path))
    const undo = paths && { ...description.undo!, paths }
    const common = { createdAt: new Date().toISOString(), origin, label: null, agent, session }
    const journal: Journal = {
      version: JOURNAL_VERSION,
      checkpointId: id,
      ...common,
      strategy: 'pure-manifest',
      status: 'active',
      workspaceRoot: repository.root,
      gitHead: this.head.commit,
      parent: this.previous?.position ?? null,
      ignoredPatterns: worktree().coverage.settings.skip,
      baseline: { files: manifest.files, gitTracked: this.index.count },
      dirty: { created: 0, modified: 0, deleted: 0 },
    }
    const row = {
      ...common,
      seq,
      id,
      label,
      turn: null,
      lacksTurnStart: 0,
      offered: Number(OFFERED.includes(origin)),
      position: description.restores ?? id,
      filesChanged: changes.filter(({ before, after }) => isFile(before) || isFile(after)).length,
      size: store.contents.bytesWritten - writtenBefore,
      base: base.record.id,
    }
    if (parent.snapshot.id === base.record.id) store.bases.add(base)
    store.checkpoints.insert(row, { journal, manifest, undo })
    return { snapshot: new Snapshot(store, base, manifest), journal }
  }

  private saveContents(mayStayInMemory: boolean): Change[] {
    const { snapshot, changes } = this.parent
    const changed = new Set(changes.map(({ path }) => path))
    // Backups that the checkpoint before kept in memory cannot be inherited.
    const unsaved = snapshot.manifest.memoryOnly
      .filter((path) => !changed.has(path))
      .map((path) => ({ path, before: snapshot.get(path), after: snapshot.get(path) }))
    return [...changes, ...unsaved]
      .map(({ path, before, after }) => {
        const needsCopy = hasContent(after) && !this.parent.isPinned(after.oid, path)
        return { path, before, after: needsCopy ? this.save(path, after, mayStayInMemory) : after }
      })
      .filter(({ before, after }) => !sameEntry(before, after))
  }

  /** Returns the entry that was saved, which differs from `entry` if the file has just changed. */
  private save(path: TreePath, entry: Entry, mayStayInMemory: boolean): Entry | undefined {
    const { store, repository, options } = this.hyperion
    const bytes =
      this.justRead.get(entry.oid) ??
      options.buffer?.get(entry.oid) ??
      (entry.size <= LARGEST_WHOLE
        ? unlessUnreadable(() => readContent(repository.root, path, entry.oid))
        : undefined)
    if (bytes && mayStayInMemory && options.buffer?.hold(this.id, entry.oid, bytes)) {
      this.memoryOnly.push(path)
      return entry
    }
    if (!bytes && entry.size > LARGEST_WHOLE && store.contents.retain(entry.oid)) return entry
    if (bytes) {
      store.contents.put(entry.oid, bytes, this.seq)
      options.buffer?.offer(entry.oid, bytes)
      return entry
    }
    const found = store.contents.putFile(repository.root, path, this.seq)
    const saved = found?.oid ? found : undefined
    if (!sameEntry(saved, entry)) this.changedWhileSaving.set(path, saved)
    return saved
  }

  private withModes(changes: Change[], modes = new Map<TreePath, number>()): Change[] {
    const others = changes.filter(({ path }) => !modes.has(path))
    return [
      ...others,
      ...[...modes].map(([path, mode]) => {
        const [before, saved] = [this.parent.snapshot.get(path), this.savedAt(path)]
        return { path, before, after: saved && { ...saved, mode } }
      }),
    ]
  }

  private savedAt(path: TreePath): StatEntry | undefined {
    const { changedWhileSaving } = this
    return changedWhileSaving.has(path)
      ? changedWhileSaving.get(path)
      : this.hyperion.worktree().statCache.get(path)
  }

  private warnOfGaps({ torn = [] }: Manifest, changes: Change[]): void {
    const { warnings, worktree } = this.hyperion
    const unreadable = unreadableIn(worktree().statCache)
    for (const [path, saved] of this.changedWhileSaving)
      if (saved?.problem) unreadable.set(path, saved.problem)
    warnings.push(...describeLeft(listLeft(unreadable), 'is not protected'))
    if (torn.length > 0)
      warnings.push(`${quoteList(torn.map(pathText))} was being written, and its copy may be torn`)
    warnOfMissedWrites(this.hyperion, changes)
  }

  private manifestWith(changes: Change[]): Manifest {
    const { snapshot, indexPaths } = this.parent
    const { manifest: old, base } = snapshot
    const rules = this.hyperion.worktree().coverage
    const delta = indexPaths.length > 0 ? SavedIndex.deltaOf(this.index, base) : undefined
    const operation = operationUnderWay(this.hyperion.repository)
    const oversize = new Set(old.oversize)
    for (const { path, after } of changes) {
      if (after?.kind === 'oversize') oversize.add(path)
      else oversize.delete(path)
    }
    const mayBeTorn = [...changes.map(({ path }) => path), ...(old.torn ?? [])]
    const torn = findTornFiles(this.hyperion, mayBeTorn, (path) => this.savedAt(path))
    const installs = installedFolders(this.hyperion.repository.root)
    return {
      version: MANIFEST_VERSION,
      checkpointId: this.id,
      base: old.base,
      ...snapshot.stackWith(changes, (layer) => this.savePart(layer.bytes)),
      rules: rules.id === old.rules ? old.rules : this.savePart(rules.encode()),
      index: {
        checksum: this.index.checksum,
        delta: indexPaths.length === 0 ? old.index.delta : delta ? this.savePart(delta) : null,
      },
      head: this.head,
      operation,
      applying: commitBeingApplied(this.hyperion.repository, operation),
      files: changes.reduce(
        (sum, { before, after }) => sum + Number(isFile(after)) - Number(isFile(before)),
        old.files,
      ),
      oversize: [...oversize].sort(),
      memoryOnly: this.memoryOnly,
      ...(torn.length > 0 && { torn }),
      ...(installs.length > 0 && { installs }),
    }
  }

  private savePart(bytes: Buffer): string {
    const oid = blobId(bytes)
    this.hyperion.store.contents.put(oid, bytes, this.seq)
    return oid
  }
}
