// The resident server, which keeps a repository's watches, stat caches and libraries loaded. It is
// only a cache. Every command takes the same locks and makes the same durable writes here as in any
// other process, so killing it at any moment loses nothing.
import { once } from 'node:events'
import { fstatSync, openSync, rmSync, statSync, writeFileSync, writeSync } from 'node:fs'
import { createServer } from 'node:net'
import { getPriority } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Context, ServerStatus } from '../cli/command.js'
import { findServedCommand, runCommandLine } from '../cli/run.js'
import { closeStores } from '../hyperion/open.js'
import { stopIfCancelled, withScope } from '../system/command-scope.js'
import { tryLock } from '../system/lock.js'
import { packageFile } from '../system/package.js'
import { hasEnded, ifVisible } from '../system/process-state.js'
import { statStamp } from '../system/read-file.js'
import { LocalStatusReader } from '../worktree/status/local-status.js'
import { watchedWorktrees } from '../worktree/status/working-tree-pool.js'
import type { Address } from './address.js'
import { ConnectedCaller } from './caller.js'
import { ask } from './connection.js'
import { sharedContext } from './in-process.js'
import { removeStaleFiles } from './manage.js'
import { releaseMemory } from './memory.js'
import {
  build,
  type CommandRequest,
  Frame,
  type Ready,
  type Request,
  type SentRequest,
} from './protocol.js'

/** A request that the server has agreed to. */
interface Job {
  repeatable: boolean
  run(): Promise<unknown>
}

const TICK_MS = 1000
/** Idle times after which the worktrees are scanned, for changes that no watcher reports. */
const SCAN_AFTER_MS = [15_000, 5 * 60_000]
const LEAVE_AFTER_MS = 30 * 60_000
const START_WITHIN_S = 5

export async function serve(address: Address): Promise<void> {
  for (; process.uptime() < START_WITHIN_S; await sleep(10)) {
    // The lock is held until this process ends.
    if (tryLock(`${address.stem}.pid`)) return new Server(address).listen()
    // Another server is starting. Once it listens, this one exits, and so lets its client go on.
    if ((await ask(address, { kind: 'status' })).outcome === 'answered') return
  }
}

class Server {
  private readonly listener = createServer((socket) => this.accept(new ConnectedCaller(socket)))
  private readonly statusReader = new LocalStatusReader(watchedWorktrees)
  private readonly working = new Set<Promise<unknown>>()
  private readonly buildStamp = stampOfBuild()
  private readonly isSameRepository: () => boolean
  private pidFileIsOurs = (): boolean => false
  private lastUsed = Date.now()
  private timesScanned = 0
  private isLeaving = false

  constructor(private readonly address: Address) {
    this.isSameRepository = sameFileCheck(address.commonDir)
  }

  async listen(): Promise<void> {
    const { stem } = this.address
    writeFileSync(`${stem}.pid`, `${process.pid}\n`)
    this.pidFileIsOurs = sameFileCheck(`${stem}.pid`)
    rmSync(`${stem}.sock`, { force: true })
    await once(this.listener.listen(`${stem}.sock`), 'listening')
    setInterval(() => void this.tick(), TICK_MS)
    process.on('SIGTERM', () => void this.leave())
    // The write fails if the client that started this process has given up waiting.
    ifVisible(() => writeSync(1, 'listening\n'))
    removeStaleFiles(this.address)
  }

  private accept(caller: ConnectedCaller): void {
    // Whatever goes wrong here, the client can do the work itself and report it.
    withScope(caller.scope, () => this.answer(caller)).catch(() => caller.end(Frame.declined))
  }

  private async answer(caller: ConnectedCaller): Promise<void> {
    const payload = await caller.receive(Frame.request)
    const request = JSON.parse(payload.toString()) as SentRequest
    if (request.kind === 'status') return caller.end(Frame.result, JSON.stringify(this.status()))
    if (this.isLeaving || this.isObsolete() || hasHigherPriority(request.pid)) {
      void this.leave()
      return caller.end(Frame.leaving)
    }
    const job = request.build === build && (await this.jobFor(request, caller))
    if (!job) return caller.end(Frame.declined)

    const ready: Ready = { pid: process.pid, repeatable: job.repeatable }
    caller.send(Frame.ready, JSON.stringify(ready))
    const work = caller.receive(Frame.go).then(() => {
      stopIfCancelled()
      return job.run()
    })
    this.working.add(work)
    try {
      caller.end(Frame.result, JSON.stringify((await work) ?? null))
    } finally {
      this.working.delete(work)
      this.lastUsed = Date.now()
      this.timesScanned = 0
    }
  }

  /** Undefined if the request may not be served. This must only read: `go` has not come yet. */
  private async jobFor(request: Request, caller: ConnectedCaller): Promise<Job | undefined> {
    if (request.kind === 'changes')
      return { repeatable: true, run: () => this.statusReader.status(request.request) }
    if (request.kind === 'forget')
      return { repeatable: true, run: () => this.statusReader.forget(request.root) }
    if (request.kind !== 'command') return undefined
    const { tool, argv } = request
    const context = this.contextOf(request, caller)
    const command = await findServedCommand(tool, argv, context)
    const run = (): Promise<number> => runCommandLine(tool, argv, context)
    return command && { repeatable: command.repeatable ?? false, run }
  }

  private contextOf(request: CommandRequest, caller: ConnectedCaller): Context {
    const readStdin = (limit: number): Promise<Buffer> => {
      caller.send(Frame.stdin, String(limit))
      return caller.receive(Frame.stdin)
    }
    return {
      ...sharedContext(request, readStdin),
      stdout: (text) => caller.send(Frame.stdout, text),
      stderr: (text) => caller.send(Frame.stderr, text),
      statusReader: this.statusReader,
      longLived: true,
    }
  }

  private status(): ServerStatus {
    const socket = `${this.address.stem}.sock`
    return { running: true, pid: process.pid, socket, memoryBytes: process.memoryUsage.rss() }
  }

  /** Whether the repository or the package was replaced, or the caller's sandbox has ended. */
  private isObsolete(): boolean {
    const { sandbox } = this.address
    if (sandbox && hasEnded(sandbox)) return true
    return !this.isSameRepository() || stampOfBuild() !== this.buildStamp
  }

  private async tick(): Promise<void> {
    if (this.working.size > 0 || this.isLeaving) return
    const idleMs = Date.now() - this.lastUsed
    const isReachable = this.pidFileIsOurs() && statStamp(`${this.address.stem}.sock`)
    if (idleMs > LEAVE_AFTER_MS || !isReachable || this.isObsolete()) return this.leave()
    if (idleMs > TICK_MS / 2) releaseMemory()
    if (idleMs < (SCAN_AFTER_MS[this.timesScanned] ?? Infinity)) return
    this.timesScanned++
    const { lastUsed } = this
    await watchedWorktrees.doIdleWork(() => this.working.size === 0 && this.lastUsed === lastUsed)
  }

  /** Makes way for another server at once, finishes what is under way, and exits. */
  private async leave(): Promise<void> {
    if (this.isLeaving) return
    this.isLeaving = true
    // Closing the listener removes the socket's path, which may be another server's by now.
    if (this.pidFileIsOurs()) {
      this.listener.close()
      rmSync(`${this.address.stem}.pid`, { force: true })
    }
    while (this.working.size > 0) await Promise.allSettled(this.working)
    // Closing runs outside the scope of the request that caused it, which could cancel it.
    await withScope({ signal: undefined, checkCaller: undefined }, () =>
      Promise.allSettled([closeStores(), watchedWorktrees.forget()]),
    )
    // Time for the last replies to be sent.
    setTimeout(() => process.exit(), 50)
  }
}

/** A server has the priority of its starter, such as the upkeep process, and may not raise it. */
function hasHigherPriority(pid: number): boolean {
  const niceness = ifVisible(() => getPriority(pid))
  return niceness !== undefined && niceness < getPriority()
}

function stampOfBuild(): string {
  return statStamp(packageFile('dist', 'lib', 'main.cjs'))
}

/**
 * Returns a way to ask whether `path` is still the same file or folder. It is kept open, since the
 * number of a freed inode is soon given to another.
 */
function sameFileCheck(path: string): () => boolean {
  const pinned = fstatSync(openSync(path, 'r'))
  return () => {
    const now = ifVisible(() => statSync(path))
    return now?.ino === pinned.ino && now.dev === pinned.dev
  }
}
