// Hyperion's SDK. Each method is one call of the engine.
import { resolve } from 'node:path'
import { type Caller, openRepository } from '../git/repository/repository.js'
import { toCommandError, UsageError } from '../system/errors.js'
import { watchedWorktrees } from '../worktree/status/working-tree-pool.js'
import type { Changes } from './changes.js'
import { checkpoint } from './commands/checkpoint.js'
import { type Diagnosis, doctor } from './commands/doctor.js'
import { type Collected, gc } from './commands/gc.js'
import { list, type Listed, type ListOptions } from './commands/list.js'
import { discard, promote } from './commands/promote.js'
import { recoverAttempts, type Recovered, rehydrate } from './commands/recover.js'
import type { RedoOptions } from './commands/redo.js'
import { rollback, type RollbackOptions } from './commands/rollback.js'
import { guard, takeStep } from './commands/run.js'
import { type Status, status } from './commands/status.js'
import { listTurns, type Turn } from './commands/turns.js'
import {
  asksForTurn,
  type Redone,
  redoEverywhere,
  type UndoneTurn,
  type UndoOptions,
  undoTurn,
} from './commands/undo-turn.js'
import type { OpenOptions } from './context.js'
import type { PathDiff } from './commands/diff.js'
import type { Restored } from './commands/restore.js'
import { type Action, closeStores, withCheckpoints, withHyperion } from './open.js'
import { HotBuffer, type HotBufferMode, type HotBufferOptions } from './store/hot-buffer.js'

export interface HyperionWorkspaceOptions {
  /** The worktree, or any directory in it. Relative paths in calls start here. */
  workspaceRoot: string
  /** Untracked paths that are not covered, in place of `hyperion.ignore`. */
  ignoredPatterns?: string[]
  /** Ignored files that are covered, in place of `hyperion.track`. */
  track?: string[]
  hotBuffer?: HotBufferMode | HotBufferOptions
  /** The environment for Git. By default, this process's. */
  env?: Record<string, string | undefined>
  /** Hears of unprotected files and of interrupted work. By default, `process.emitWarning`. */
  onWarning?(message: string): void
}

export interface SnapshotOptions {
  label?: string
  agent?: string
  session?: string
  /** Looks at every file, whatever the watcher says. */
  scan?: boolean
}

interface ReadOptions {
  session?: string
  scan?: boolean
}

type TurnOptions = UndoOptions & ReadOptions

/** Where an id is taken, a label or `@N` will do, and the default is the newest checkpoint. */
export class HyperionWorkspace {
  private readonly caller: Caller
  private readonly options: OpenOptions
  private readonly warn: (message: string) => void
  private isDisposed = false

  constructor(rootOrOptions: string | HyperionWorkspaceOptions) {
    const given =
      typeof rootOrOptions === 'string' ? { workspaceRoot: rootOrOptions } : rootOrOptions
    if (typeof given?.workspaceRoot !== 'string') {
      throw new UsageError('usage', 'a HyperionWorkspace needs a workspaceRoot', {
        next: 'give the path of a Git working tree',
      })
    }
    const { workspaceRoot, ignoredPatterns, track, hotBuffer, env = process.env, onWarning } = given
    // The root was named, so no inherited variable may choose another.
    this.caller = {
      cwd: resolve(workspaceRoot),
      env: { ...env, GIT_DIR: undefined, GIT_WORK_TREE: undefined },
    }
    this.options = { watch: true, ignoredPatterns, track, buffer: new HotBuffer(hotBuffer) }
    this.warn = onWarning ?? ((message) => process.emitWarning(message, 'HyperionWarning'))
  }

  /** Takes a checkpoint, and returns its id. */
  async snapshot({ scan, label, agent, session }: SnapshotOptions = {}): Promise<string> {
    const take = this.withWarnings((hyperion) => checkpoint(hyperion, { label, agent, session }))
    const taken = await withHyperion(this.caller, this.optionsWith(scan), take).catch(throwCoded)
    this.warnOfUnprotected(taken.unprotected)
    return taken.checkpointId
  }

  checkpoint(options?: SnapshotOptions): Promise<string> {
    return this.snapshot(options)
  }

  async reconcile(id?: string, options?: ReadOptions): Promise<Changes> {
    const { created, modified, deleted } = await this.status(id, options)
    return { created, modified, deleted }
  }

  status(id?: string, options: ReadOptions = {}): Promise<Status> {
    return this.use((hyperion) => status(hyperion, { ...options, id }), options.scan)
  }

  /** With `lastTurn` or `turn`, it is `undoTurn`. */
  async rollback(
    id?: string,
    options: Omit<RollbackOptions, 'id'> & TurnOptions & { lastTurn?: boolean } = {},
  ): Promise<Restored> {
    if (asksForTurn({ ...options, id })) return this.undoTurn(options)
    return this.use((hyperion) => rollback(hyperion, { ...options, id }), options.scan)
  }

  /** Undoes what an agent changed in one turn: by default, the last that is not undone yet. */
  async undoTurn(options: TurnOptions = {}): Promise<UndoneTurn> {
    return this.heard(undoTurn(this.caller, this.optionsWith(options.scan), options))
  }

  async redo(options: RedoOptions & { scan?: boolean } = {}): Promise<Redone> {
    return this.heard(redoEverywhere(this.caller, this.optionsWith(options.scan), options))
  }

  /** The agents' turns with their steps, newest first. */
  turns(options?: { session?: string; limit?: number }): Promise<Turn[]> {
    return this.use(
      (hyperion) => listTurns(hyperion, options),
      false,
      () => [],
    )
  }

  /** A file's bytes at a checkpoint. The path starts at the top of the worktree. */
  async show(id: string | undefined, path: string): Promise<Buffer> {
    const { show } = await import('./commands/show.js')
    return (await this.use((hyperion) => show(hyperion, { id, path }))).bytes
  }

  /** From the checkpoint to the worktree, or to the checkpoint `to`. */
  async diff(id?: string, to?: string): Promise<PathDiff[]> {
    const { diff } = await import('./commands/diff.js')
    return this.use((hyperion) => diff(hyperion, { id, to }))
  }

  async exportPatch(
    id?: string,
    options: ReadOptions & { binary?: boolean } = {},
  ): Promise<string> {
    const { exportPatch } = await import('./commands/patch.js')
    return this.use((hyperion) => exportPatch(hyperion, { ...options, id }), options.scan)
  }

  /** With `exportPatch`, returns the patch. */
  promote(id: string | undefined, options: { exportPatch: true; binary?: boolean }): Promise<string>
  promote(
    id?: string,
    options?: { exportPatch?: boolean; binary?: boolean },
  ): Promise<string | undefined>
  async promote(id?: string, options = {}): Promise<string | undefined> {
    return (await this.use((hyperion) => promote(hyperion, { ...options, id }))).patch ?? undefined
  }

  async discard(id: string): Promise<void> {
    if (!id) throw new UsageError('usage', 'discard needs an id', { next: 'pick one from list()' })
    await this.use((hyperion) => discard(hyperion, { id }))
  }

  /** Promotes if `attempt` returns. If it throws, rolls back and throws the same. */
  async runAttempt<T>(
    attempt: (checkpointId: string) => Promise<T> | T,
    { label }: { label?: string } = {},
  ): Promise<T> {
    let outcome!: PromiseSettledResult<T>
    const { warnings, unprotected } = await guard(
      (step) => takeStep(this.caller, this.optionsWith(), step),
      label,
      async (id) => {
        ;[outcome] = await Promise.allSettled([Promise.resolve(id).then(attempt)])
        return outcome.status === 'fulfilled'
      },
    ).catch((error: unknown) => {
      const cause = outcome?.status === 'rejected' ? { cause: outcome.reason } : {}
      throw Object.assign(toCommandError(error), cause)
    })
    for (const message of warnings) this.warn(message)
    this.warnOfUnprotected(unprotected)
    if (outcome.status === 'rejected') throw outcome.reason
    return outcome.value
  }

  list(options?: ListOptions): Promise<Listed[]> {
    return this.use(
      (hyperion) => list(hyperion, options),
      false,
      () => [],
    )
  }

  recoverAttempts(): Promise<Recovered[]> {
    return this.use(recoverAttempts, false, () => [])
  }

  rehydrateAttempt(id: string): Promise<string> {
    return this.use((hyperion) => rehydrate(hyperion, { id }))
  }

  gc(): Promise<Collected> {
    return this.use(gc, false, () => ({ expired: [], dropped: [], freedBytes: 0 }))
  }

  doctor({ repair = false } = {}): Promise<Diagnosis> {
    return doctor(this.caller, repair, this.options).catch(throwCoded)
  }

  /** Stops watching. Checkpoints stay on disk. */
  async dispose(): Promise<void> {
    let root = this.caller.cwd
    try {
      if (!this.isDisposed) root = openRepository(this.caller).root
    } catch {
      // The repository is gone, or was never usable.
    }
    this.isDisposed = true
    await closeStores(root)
    await watchedWorktrees.forget(root)
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose()
  }

  private async use<T>(action: Action<T>, scan?: boolean, otherwise?: () => T): Promise<T> {
    const [options, run] = [this.optionsWith(scan), this.withWarnings(action)]
    return withCheckpoints(this.caller, options, run, otherwise).catch(throwCoded)
  }

  private async heard<T extends { warnings: string[] }>(result: Promise<T>): Promise<T> {
    for (const message of (await result.catch(throwCoded)).warnings) this.warn(message)
    return result
  }

  private withWarnings<T>(action: Action<T>): Action<T> {
    return async (hyperion) => {
      const result = await action(hyperion)
      for (const message of hyperion.warnings) this.warn(message)
      return result
    }
  }

  private warnOfUnprotected(paths: string[]): void {
    for (const path of paths)
      this.warn(`'${path}' is above hyperion.maxFileSize, and is not protected`)
  }

  private optionsWith(scan?: boolean): OpenOptions {
    if (!this.isDisposed) return { ...this.options, scan }
    throw new UsageError('disposed', 'this HyperionWorkspace has been disposed', {
      next: 'make a new one',
    })
  }
}

/** Throws a system error with the code that the command line would give it. */
function throwCoded(error: unknown): never {
  throw toCommandError(error)
}
