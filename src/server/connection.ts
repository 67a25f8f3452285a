// The client's end of a connection. protocol.ts describes the conversation.
import { Socket } from 'node:net'
import { isSuspended } from '../system/process-state.js'
import type { Address } from './address.js'
import type { runForServer } from './programs.js'
import {
  build,
  encodeFrame,
  Frame,
  frameReader,
  HEARTBEAT_MS,
  type Ready,
  type Request,
} from './protocol.js'
import { readStdin, write } from './stdio.js'

/** The client may do the work itself after any of these but `lost`. */
export type NoAnswer =
  /** No server listens, so one may be started. */
  | 'absent'
  | 'declined'
  /** The server gave no sign of life in time. */
  | 'silent'
  /** The server died or was suspended during work that must not be done twice. */
  | 'lost'

export type Reply = { outcome: 'answered'; result: unknown } | { outcome: NoAnswer }

export interface Handlers {
  runProgram?: typeof runForServer
  /** Takes the command's stdout, in place of this process's. */
  stdout?(bytes: Buffer): void
}

const NO_LISTENER = ['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'EPIPE']
const MAX_SILENT_BEATS = 1000 / HEARTBEAT_MS

/** Returns only once the programs that the server asked for have ended. */
export function ask({ stem }: Address, request: Request, handlers: Handlers = {}): Promise<Reply> {
  const socket = new Socket()
  const programs: Promise<unknown>[] = []
  // Stdout, and any stderr after it, waits for the result. If the server dies in between, the
  // command's error or second run would otherwise print a second answer.
  const heldOutput: [fd: 1 | 2, bytes: Buffer][] = []
  let stopPrograms: AbortController | undefined
  let confirmed: Ready | undefined
  let finish: (reply: Reply) => void
  const finished = new Promise<Reply>((resolve) => (finish = resolve))
  let watchdog: NodeJS.Timeout | undefined
  let silentBeats = 0
  let hasSaidWaiting = false

  const send = (type: number, payload?: string | Uint8Array): void =>
    void socket.write(encodeFrame(type, payload))
  const giveUp = (outcome: NoAnswer): void => {
    finish({ outcome: confirmed && !confirmed.repeatable ? 'lost' : outcome })
    socket.destroy()
  }
  // The server may hold a lock while we run its program, so a slow reader must not block us then.
  const print = (fd: 1 | 2, content: string | Buffer): void =>
    void write(fd, content, { mayWait: programs.length === 0 })

  const onFrame = (type: number, payload: Buffer): void => {
    if (type === Frame.ready) {
      confirmed = JSON.parse(payload.toString()) as Ready
      send(Frame.go)
    } else if (type === Frame.stdout) {
      heldOutput.push([1, payload])
    } else if (type === Frame.stderr) {
      if (heldOutput.length > 0) heldOutput.push([2, payload])
      else print(2, payload)
    } else if (type === Frame.program) {
      // Repeating the command in this process would start this program twice.
      if (confirmed) confirmed.repeatable = false
      const { signal } = (stopPrograms ??= new AbortController())
      programs.push(handlers.runProgram!(payload, (news) => send(Frame.program, news), signal))
    } else if (type === Frame.background) {
      const starting = import('../system/background.js')
      programs.push(starting.then((it) => it.startInBackground(JSON.parse(payload.toString()))))
    } else if (type === Frame.result) {
      for (const [fd, bytes] of heldOutput) {
        if (fd === 1 && handlers.stdout) handlers.stdout(bytes)
        else print(fd, bytes)
      }
      finish({ outcome: 'answered', result: JSON.parse(payload.toString()) })
    } else if (type === Frame.stdin) send(Frame.stdin, readStdin(Number(payload.toString())))
    else if (type === Frame.declined) giveUp('declined')
    else if (type === Frame.leaving) giveUp('absent')
  }

  // Beats are counted, not time, so that a pause of this process is not blamed on the server.
  const onBeat = (): void => {
    if (++silentBeats <= MAX_SILENT_BEATS) return
    if (!confirmed || isSuspended(confirmed.pid)) return giveUp('silent')
    if (!hasSaidWaiting) print(2, `waiting for the server, process ${confirmed.pid}\n`)
    hasSaidWaiting = true
  }

  const read = frameReader(onFrame)
  socket.on('data', (chunk) => {
    silentBeats = 0
    read(chunk)
  })
  socket.on('error', ({ code }: NodeJS.ErrnoException) => {
    if (!NO_LISTENER.includes(code!)) giveUp('declined')
  })
  socket.on('close', () => giveUp(confirmed ? 'declined' : 'absent'))
  socket.connect(`${stem}.sock`)
  send(Frame.request, JSON.stringify({ build, pid: process.pid, ...request }))
  // Setting up a first timer is slow, so it happens while the server reads the request.
  socket.on('connect', () => (watchdog = setInterval(onBeat, HEARTBEAT_MS)))
  return finished.then(async (reply) => {
    clearInterval(watchdog)
    stopPrograms?.abort()
    await Promise.all(programs)
    return reply
  })
}

/** Asks, and starts the server first if there is none. */
export async function askOrStart(
  address: Address,
  request: Request,
  handlers?: Handlers,
): Promise<Reply> {
  const reply = await ask(address, request, handlers)
  // No other process shares this one's sandbox, so a server would never be used again.
  if (reply.outcome !== 'absent' || address.sandbox === process.pid) return reply
  await (await import('./start.js')).startServer(address)
  return ask(address, request, handlers)
}
