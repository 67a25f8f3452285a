// What a client and the server say to each other. A connection carries one request:
//
//   client: request
//   server: ready, or declined, or leaving
//   client: go
//   server: any of alive, stdout, stderr, stdin, program and background; then result
//
// The server writes nothing before `go`, and a client that does the work itself never sends it, so
// no command runs twice. A frame is a 32-bit length, a type byte and a payload.
import type { Context, ToolName } from '../cli/command.js'
import type { StatusRequest } from '../worktree/status/status.js'

declare const BUILD_ID: string | undefined
/** A server answers only clients of its own build. */
export const build = typeof BUILD_ID === 'string' ? BUILD_ID : 'source'

export interface CommandRequest extends Pick<Context, 'cwd' | 'env' | 'terminal'> {
  kind: 'command'
  tool: ToolName
  argv: string[]
}

export type Request =
  | CommandRequest
  /** What has changed in a worktree? Asked by a command that runs in its own process. */
  | { kind: 'changes'; request: StatusRequest }
  /** Stop watching this worktree. */
  | { kind: 'forget'; root: string }
  /** The server's own status. */
  | { kind: 'status' }

/** A request as it is sent, with the client's build and process id. */
export type SentRequest = Request & { build: string; pid: number }

export interface Ready {
  pid: number
  /** Whether the client may do the work itself if the server dies in the middle of it. */
  repeatable: boolean
}

export const Frame = {
  request: 0,
  ready: 1,
  stdout: 2,
  stderr: 3,
  /** The request's result, as JSON. */
  result: 4,
  /** The client is to do the work itself. */
  declined: 5,
  /** This server is leaving, so start another. */
  leaving: 6,
  go: 7,
  /** The server's sign of life, sent every `HEARTBEAT_MS`. */
  alive: 8,
  /** From the server, a request for input with its byte limit. From the client, the bytes. */
  stdin: 9,
  /** From the server, a program to run. From the client, news of it. See programs.ts. */
  program: 10,
  /** JSON: a program for the client to start in the background. */
  background: 11,
} as const

export const HEARTBEAT_MS = 250

const HEADER_BYTES = 5

export function encodeFrame(type: number, payload: string | Uint8Array = ''): Buffer {
  const frame = Buffer.concat([Buffer.alloc(HEADER_BYTES), Buffer.from(payload as string)])
  frame.writeUInt32BE(frame.length - HEADER_BYTES)
  frame[4] = type
  return frame
}

/** Returns a function that takes a socket's chunks, and calls `onFrame` for each whole frame. */
export function frameReader(
  onFrame: (type: number, payload: Buffer) => void,
): (chunk: Buffer) => void {
  let chunks: Buffer[] = []
  let [held, needed] = [0, HEADER_BYTES]
  return (chunk) => {
    chunks.push(chunk)
    if ((held += chunk.length) < needed) return
    let rest = chunks.length === 1 ? chunk : Buffer.concat(chunks)
    for (;;) {
      needed = HEADER_BYTES + (rest.length < HEADER_BYTES ? 0 : rest.readUInt32BE())
      if (rest.length < needed) break
      onFrame(rest[4]!, rest.subarray(HEADER_BYTES, needed))
      rest = rest.subarray(needed)
    }
    chunks = rest.length > 0 ? [rest] : []
    held = rest.length
  }
}
