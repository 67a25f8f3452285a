// The resident server: one for each repository, holding watches, ledgers and loaded libraries.
// It is only a cache. Every command takes the same locks and makes the same durable writes here
// as in any other process, so killing it at any moment loses nothing.
import { once } from 'node:events'
import { existsSync, rmSync, writeFileSync, writeSync } from 'node:fs'
import { createServer, type Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import type { ServerStatus } from '../cli/command.js'
import { runCommandLine } from '../cli/run.js'
import { takeStep } from '../hyperion/commands/run.js'
import { closeStores } from '../hyperion/session.js'
import { type Lock, tryLock } from '../system/lock.js'
import { LocalStatusReader } from '../worktree/status/local-status.js'
import { watchedTrees } from '../worktree/status/tree-pool.js'
import type { Address } from './address.js'
import { ask } from './connection.js'
import { callerOf } from './in-process.js'
import { releaseMemory } from './memory.js'
import {
  build,
  type CommandRequest,
  encodeFrame,
  Frame,
  frameReader,
  LARGEST_REQUEST,
  type Request,
} from './protocol.js'
import { serviceOf } from './served.js'

const TICK_MS = 1000
/** Quiet spells after which the trees are looked over, for what no watcher reports. */
const TEND_AFTER_MS = [15_000, 5 * 60_000]
const LEAVE_AFTER_MS = 30 * 60_000
const START_WITHIN_S = 5

export async function serve(address: Address): Promise<void> {
  for (; process.uptime() < START_WITHIN_S; await sleep(10)) {
    const lock = tryLock(`${address.stem}.lock`)
    if (lock) return new Server(address, lock).listen()
    // Another is starting, or leaving.
    if ((await ask(address, { kind: 'status' })).outcome === 'answered') return
  }
}

class Server {
  private readonly listener = createServer((socket) => this.accept(socket))
  private readonly statusReader = new LocalStatusReader(watchedTrees)
  private readonly working = new Set<Promise<void>>()
  private lastUsed = Date.now()
  private timesTended = 0
  private leaving: Promise<void> | undefined

  constructor(
    private readonly address: Address,
    private readonly lock: Lock,
  ) {}

  async listen(): Promise<void> {
    const { stem } = this.address
    writeFileSync(`${stem}.pid`, `${process.pid}\n`)
    rmSync(`${stem}.sock`, { force: true })
    await once(this.listener.listen(`${stem}.sock`), 'listening')
    setInterval(() => void this.tick(), TICK_MS)
    process.on('SIGTERM', () => void this.exit())
    writeSync(1, 'listening\n')
  }

  private accept(socket: Socket): void {
    const read = frameReader((type, payload) => {
      socket.removeAllListeners('data')
      if (type !== Frame.request) return void socket.destroy()
      // Whatever goes wrong here, the client can do the work itself and report it.
      this.answer(socket, payload).catch(() => socket.end(encodeFrame(Frame.declined)))
    }, LARGEST_REQUEST)
    socket.on('data', (chunk) => read(chunk) || socket.destroy())
    socket.on('error', () => socket.destroy())
  }

  private async answer(socket: Socket, payload: Buffer): Promise<void> {
    const request = JSON.parse(payload.toString()) as Request & { build: unknown; umask: unknown }
    const reply = (result: unknown): void =>
      void socket.end(encodeFrame(Frame.result, JSON.stringify(result)))
    if (request.kind === 'status') return reply(this.status())
    if (request.kind === 'stop') {
      await this.leave()
      reply(this.status())
      return this.exit()
    }
    if (typeof request.build !== 'string') throw new Error('not a request')
    if (request.build !== build || this.leaving) {
      void this.exit()
      return void socket.end(encodeFrame(Frame.leaving))
    }
    if (request.kind === 'command' && request.umask !== process.umask()) {
      throw new Error("new files would not get the caller's modes")
    }
    const work = this.work(socket, request).then(reply)
    this.working.add(work)
    await work.finally(() => {
      this.working.delete(work)
      this.lastUsed = Date.now()
      this.timesTended = 0
    })
  }

  private async work(socket: Socket, request: Request): Promise<unknown> {
    if (request.kind === 'command' && serviceOf(request.tool, request.argv))
      return this.run(socket, request)
    if (request.kind === 'survey') return this.statusReader.status(request.request)
    if (request.kind === 'step')
      return takeStep({ ...request, resident: true }, { watch: true }, request.step)
    if (request.kind === 'forget') return this.statusReader.forget(request.root).then(() => true)
    throw new Error('not a request')
  }

  private run(socket: Socket, request: CommandRequest): Promise<number> {
    if (serviceOf(request.tool, request.argv) === 'once') socket.write(encodeFrame(Frame.started))
    // The output then leaves with the result, in one write.
    socket.cork()
    return runCommandLine(request.tool, request.argv, {
      ...callerOf({ stdin: '', ...request }),
      resident: true,
      stdout: (text) => socket.write(encodeFrame(Frame.stdout, text)),
      stderr: (text) => socket.write(encodeFrame(Frame.stderr, text)),
      statusReader: this.statusReader,
      longLived: true,
      server: {
        status: async () => this.status(),
        stop: async () => this.status(),
        takeStep: async () => undefined,
      },
    })
  }

  private status(): ServerStatus {
    const socket = `${this.address.stem}.sock`
    return { running: true, pid: process.pid, socket, memoryBytes: process.memoryUsage.rss() }
  }

  private async tick(): Promise<void> {
    const { stem, commonDir } = this.address
    if (this.working.size > 0 || this.leaving) return
    const quiet = Date.now() - this.lastUsed
    if (quiet > LEAVE_AFTER_MS || !existsSync(commonDir) || !existsSync(`${stem}.sock`))
      return this.exit()
    if (quiet > TICK_MS / 2) releaseMemory()
    if (quiet < (TEND_AFTER_MS[this.timesTended] ?? Infinity)) return
    this.timesTended++
    await watchedTrees.tend()
  }

  /** Makes way for another server at once, then finishes what is under way. */
  private leave(): Promise<void> {
    return (this.leaving ??= (async () => {
      this.listener.close()
      rmSync(`${this.address.stem}.pid`, { force: true })
      this.lock.release()
      await Promise.allSettled(this.working)
      await Promise.allSettled([closeStores(), watchedTrees.forget()])
    })())
  }

  private async exit(): Promise<void> {
    await this.leave()
    // Time for the last replies to be sent.
    setTimeout(() => process.exit(), 50)
  }
}
