import { resolve } from 'node:path'
import type { Environment } from '../git/repository/discovery.js'
import { LocalStatusReader } from '../worktree/status/local-status.js'
import { approve } from './commands/approve.js'
import { begin, type BeginOptions, type Begun } from './commands/begin.js'
import { branch } from './commands/branch.js'
import { cancel } from './commands/cancel.js'
import { capture } from './commands/capture.js'
import { check } from './commands/check.js'
import { checkpoint } from './commands/checkpoint.js'
import { complete } from './commands/complete.js'
import { type Diagnosis, doctor } from './commands/doctor/doctor.js'
import { env } from './commands/env.js'
import { gc } from './commands/gc.js'
import { init, type Initialized } from './commands/init.js'
import { accept, land } from './commands/land.js'
import { path } from './commands/path.js'
import { prompt } from './commands/prompt.js'
import { propose } from './commands/propose.js'
import { pull } from './commands/pull.js'
import { push } from './commands/push.js'
import { refresh } from './commands/refresh.js'
import { restore } from './commands/restore.js'
import { type Ran, type RunOptions, runRivals } from './commands/run.js'
import { status } from './commands/status.js'
import { sync, syncGit } from './commands/sync.js'
import { undo } from './commands/undo.js'
import { openProject } from './open-project.js'
import type { Host, Project } from './project.js'
import { board } from './views/board.js'
import { compare } from './views/compare.js'
import { diff } from './views/diff.js'
import { exportRecord } from './views/export.js'
import { graph } from './views/graph.js'
import { history } from './views/history.js'
import { report } from './views/report.js'
import { stateDetail } from './views/state-detail.js'
import { why } from './views/why.js'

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

  readonly prompt = this.onProject(prompt)
  readonly checkpoint = this.onProject(checkpoint)
  readonly restore = this.onProject(restore)
  readonly refresh = this.onProject(refresh)
  readonly check = this.onProject(check)
  readonly propose = this.onProject(propose)
  readonly complete = this.onProject(complete)
  readonly cancel = this.onProject(cancel)
  readonly path = this.onProject(path)
  readonly env = this.onProject(env)

  readonly land = this.onProject(land)
  readonly accept = this.onProject(accept)
  readonly approve = this.onProject(approve)
  readonly undo = this.onProject(undo)
  readonly capture = this.onProject(capture)
  readonly sync = this.onProject(sync)
  readonly syncGit = this.onProject(syncGit)
  readonly push = this.onProject(push)
  readonly pull = this.onProject(pull)
  readonly branch = this.onProject(branch)
  readonly gc = this.onProject(gc)

  readonly status = this.onProject(status)
  readonly board = this.onProject(board)
  readonly history = this.onProject(history)
  readonly graph = this.onProject(graph)
  readonly state = this.onProject(stateDetail)
  readonly diff = this.onProject(diff)
  readonly compare = this.onProject(compare)
  readonly why = this.onProject(why)
  readonly report = this.onProject(report)
  readonly export = this.onProject(exportRecord)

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

  doctor(options?: { repair?: boolean }): Promise<Diagnosis> {
    return doctor(this.host, options)
  }

  run(options: RunOptions): Promise<Ran> {
    return runRivals(this.host, options)
  }

  /** Lets go of the watchers. Any method may still be called afterwards. */
  close(): Promise<void> {
    return this.host.statusReader.forget()
  }

  /** The method for a command that needs Hop to be set up. Each call opens the project anew. */
  private onProject<Args extends unknown[], Result>(
    command: (project: Project, ...args: Args) => Promise<Result> | Result,
  ): (...args: Args) => Promise<Result> {
    return async (...args) => command(await openProject(this.host), ...args)
  }
}
