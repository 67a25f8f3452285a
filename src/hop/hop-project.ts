import { resolve } from 'node:path'
import type { Environment } from '../git/repository/discovery.js'
import { LocalStatusReader } from '../worktree/status/local-status.js'
import type { Finished } from './attempts/close.js'
import type { AttemptOptions } from './attempts/select.js'
import type { Started } from './attempts/start.js'
import { begin, type BeginOptions, type Begun } from './commands/begin.js'
import { branch, type BranchOptions } from './commands/branch.js'
import { cancel } from './commands/cancel.js'
import { capture, type Captured, type CaptureOptions } from './commands/capture.js'
import { check, type Checked, type CheckOptions } from './commands/check.js'
import { checkpoint } from './commands/checkpoint.js'
import { complete, type CompleteOptions } from './commands/complete.js'
import { type Diagnosis, doctor } from './commands/doctor/doctor.js'
import { env } from './commands/env.js'
import { type Collected, gc, type GcOptions } from './commands/gc.js'
import { init, type Initialized } from './commands/init.js'
import { accept, land, type Landed, type LandOptions } from './commands/land.js'
import { type FollowUpOptions, prompt } from './commands/prompt.js'
import { propose, type ProposeOptions } from './commands/propose.js'
import { pull, type Pulled, type PullOptions } from './commands/pull.js'
import { push } from './commands/push.js'
import { refresh, type Refreshed } from './commands/refresh.js'
import { restore, type Restored } from './commands/restore.js'
import { type Ran, type RunOptions, runRivals } from './commands/run.js'
import { type Status, status } from './commands/status.js'
import { sync, type Synced, syncGit } from './commands/sync.js'
import { undo, type Undone, type UndoOptions } from './commands/undo.js'
import { openProject } from './open-project.js'
import type { Host, Project } from './project.js'
import type { Published } from './publication/publish.js'
import type { Branched } from './publication/task-branch.js'
import type { State } from './store/state.js'
import { type Board, board } from './views/board.js'
import { compare, type CompareOptions, type Comparison } from './views/compare.js'
import { type Diff, diff, type DiffOptions } from './views/diff.js'
import type { Page } from './views/entries.js'
import { type Export, exportRecord } from './views/export.js'
import { type Graph, graph, type GraphOptions } from './views/graph.js'
import { history, type HistoryOptions } from './views/history.js'
import { type Report, report, type ReportOptions } from './views/report.js'
import { type StateDetail, stateDetail } from './views/state-detail.js'
import { type Why, why } from './views/why.js'

export interface HopProjectOptions {
  /** In the root or in a workspace, as for the commands. By default, this process's. */
  cwd?: string
  /** What Git, checks and hooks get. By default, this process's. */
  env?: Environment
  /** False looks at every file each time, which costs less for a single call. Default: true. */
  watch?: boolean
}

/**
 * `git hop` as a library. Each method is the command of its name: it returns what `--json` prints
 * as `data`, and throws a CommandError where the command would fail. Nothing here keeps the process
 * alive.
 */
export class HopProject {
  private readonly host: Host & { statusReader: LocalStatusReader }

  constructor(options: string | HopProjectOptions = {}) {
    const given: HopProjectOptions = typeof options === 'string' ? { cwd: options } : options
    const { cwd = '.', env = process.env, watch = true } = given
    this.host = {
      cwd: resolve(cwd),
      env: { ...env },

      statusReader: new LocalStatusReader({ watch }),
    }
  }

  init(): Promise<Initialized> {
    return init(this.host)
  }

  begin(options: BeginOptions): Promise<Begun> {
    return begin(this.host, options)
  }

  async prompt(options: FollowUpOptions): Promise<Started> {
    return prompt(await this.open(), options)
  }

  async checkpoint(options?: AttemptOptions): Promise<{ state: State }> {
    return checkpoint(await this.open(), options)
  }

  async restore(options: { checkpoint: string }): Promise<Restored> {
    return restore(await this.open(), options)
  }

  async refresh(options?: AttemptOptions): Promise<Refreshed> {
    return refresh(await this.open(), options)
  }

  async check(options?: CheckOptions): Promise<Checked> {
    return check(await this.open(), options)
  }

  async propose(options: ProposeOptions): Promise<{ proposal: State }> {
    return propose(await this.open(), options)
  }

  async land(options?: LandOptions): Promise<Landed & Published> {
    return land(await this.open(), options)
  }

  async accept(options?: LandOptions): Promise<Landed & Published> {
    return accept(await this.open(), options)
  }

  async undo(options?: UndoOptions): Promise<Undone & Published> {
    return undo(await this.open(), options)
  }

  async capture(options?: CaptureOptions): Promise<Captured & Published> {
    return capture(await this.open(), options)
  }

  async sync(): Promise<Synced & Published> {
    return sync(await this.open())
  }

  async syncGit(): Promise<Synced & Published> {
    return syncGit(await this.open())
  }

  async push(): Promise<Published & { state: State }> {
    return push(await this.open())
  }

  async pull(options?: PullOptions): Promise<Pulled & Published> {
    return pull(await this.open(), options)
  }

  async branch(options: BranchOptions): Promise<Branched> {
    return branch(await this.open(), options)
  }

  async status(): Promise<Status> {
    return status(await this.open())
  }

  async complete(options: CompleteOptions): Promise<Finished> {
    return complete(await this.open(), options)
  }

  async cancel(options?: AttemptOptions): Promise<Finished> {
    return cancel(await this.open(), options)
  }

  async gc(options?: GcOptions): Promise<Collected> {
    return gc(await this.open(), options)
  }

  doctor(options?: { repair?: boolean }): Promise<Diagnosis> {
    return doctor(this.host, options)
  }

  async env(options?: AttemptOptions): Promise<Record<string, string>> {
    return env(await this.open(), options)
  }

  run(options: RunOptions): Promise<Ran> {
    return runRivals(this.host, options)
  }

  async compare(options?: CompareOptions): Promise<Comparison> {
    return compare(await this.open(), options)
  }

  async board(): Promise<Board> {
    return board(await this.open())
  }

  async history(options?: HistoryOptions): Promise<Page> {
    return history(await this.open(), options)
  }

  async graph(options?: GraphOptions): Promise<Graph> {
    return graph(await this.open(), options)
  }

  async state(options?: { state?: string }): Promise<StateDetail> {
    return stateDetail(await this.open(), options)
  }

  async diff(options?: DiffOptions): Promise<Diff> {
    return diff(await this.open(), options)
  }

  async why(options: { path: string }): Promise<Why> {
    return why(await this.open(), options)
  }

  async report(options?: ReportOptions): Promise<Report> {
    return report(await this.open(), options)
  }

  async export(options?: { state?: string }): Promise<Export> {
    return exportRecord(await this.open(), options)
  }

  /** Lets go of the watchers. Any method may still be called afterwards. */
  close(): Promise<void> {
    return this.host.statusReader.forget()
  }

  private open(): Promise<Project> {
    return openProject(this.host)
  }
}
