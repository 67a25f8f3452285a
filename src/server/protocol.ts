// What the thin client and the server say to each other: one request on each connection, then
// replies. A frame is a 32-bit length, a type byte and a payload.
import type { ToolName } from '../cli/command.js'
import type { Environment } from '../git/repository/discovery.js'
import type { AttemptStep } from '../hyperion/commands/run.js'
import type { StatusRequest } from '../worktree/status/status.js'

declare const BUILD_ID: string | undefined
/** A server answers only clients of its own build. */
export const build = typeof BUILD_ID === 'string' ? BUILD_ID : 'source'

export interface CommandRequest {
  kind: 'command'
  tool: ToolName
  argv: string[]
  cwd: string
  env: Environment
  terminal: { stdout: boolean; stderr: boolean }
  /** Base64. */
  stdin?: string
}

export type Request =
  | CommandRequest
  | { kind: 'survey'; request: StatusRequest }
  | { kind: 'step'; cwd: string; env: Environment; step: AttemptStep }
  | { kind: 'forget'; root: string }
  | { kind: 'status' | 'stop' }

export const Frame = {
  request: 0,
  /** A command that must not run twice has begun. Before this, it may be run elsewhere. */
  started: 1,
  stdout: 2,
  stderr: 3,
  /** The last frame: JSON. */
  result: 4,
  /** The last frame: do it yourself. */
  declined: 5,
  /** The last frame: this server is leaving, so start another. */
  leaving: 6,
} as const

const HEADER = 5
export const LARGEST_REQUEST = 64 * 2 ** 20

export function encodeFrame(type: number, payload: string | Uint8Array = ''): Buffer {
  const frame = Buffer.concat([Buffer.alloc(HEADER), Buffer.from(payload as string)])
  frame.writeUInt32BE(frame.length - HEADER)
  frame[4] = type
  return frame
}

/** Returns a function to feed with chunks. It returns false on a frame longer than `limit`. */
export function frameReader(
  onFrame: (type: number, payload: Buffer) => void,
  limit = Infinity,
): (chunk: Buffer) => boolean {
  let chunks: Buffer[] = []
  let [held, needed] = [0, HEADER]
  return (chunk) => {
    chunks.push(chunk)
    if ((held += chunk.length) < needed) return true
    let rest = chunks.length === 1 ? chunk : Buffer.concat(chunks)
    for (;;) {
      needed = HEADER + (rest.length < HEADER ? 0 : rest.readUInt32BE())
      if (needed - HEADER > limit) return false
      if (rest.length < needed) break
      onFrame(rest[4]!, rest.subarray(HEADER, needed))
      rest = rest.subarray(needed)
    }
    chunks = rest.length > 0 ? [rest] : []
    held = rest.length
    return true
  }
}
