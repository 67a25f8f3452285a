// The server's end of a connection. protocol.ts describes the conversation.
import type { Socket } from 'node:net'
import { type CommandScope, interruption } from '../system/command-scope.js'
import { OrderedPrograms } from './programs.js'
import { encodeFrame, Frame, frameReader, HEARTBEAT_MS } from './protocol.js'

export class ConnectedCaller {
  readonly scope: CommandScope
  private readonly disconnection = new AbortController()
  private awaited: { type: number; settle(payload: Buffer | undefined): void } | undefined

  constructor(private readonly socket: Socket) {
    const { signal } = this.disconnection
    const programs = new OrderedPrograms((order) => this.send(Frame.program, order), signal)
    this.scope = {
      signal,
      checkCaller: () => this.send(Frame.alive),
      runInCaller: (runner, program) => programs.run(runner, program),
      startInCaller: (program) => this.send(Frame.background, JSON.stringify(program)),
    }
    const read = frameReader((type, payload) => {
      if (type === Frame.program) programs.hear(payload)
      else if (type === this.awaited?.type) this.awaited.settle(payload)
      else socket.destroy()
    })
    const heartbeat = setInterval(() => this.send(Frame.alive), HEARTBEAT_MS)
    socket.on('data', (chunk) => {
      try {
        read(chunk)
      } catch {
        // Whatever sent this is not our client.
        socket.destroy()
      }
    })
    socket.on('error', () => socket.destroy())
    socket.on('close', () => {
      clearInterval(heartbeat)
      this.awaited?.settle(undefined)
      this.disconnection.abort()
    })
  }

  /**
   * Also detects a caller that has gone: the kernel refuses the write, which Node tries at once.
   */
  send(type: number, payload?: string | Uint8Array): void {
    if (this.socket.writable) this.socket.write(encodeFrame(type, payload))
    if (!this.socket.writable) this.disconnection.abort()
  }

  /** The payload of the caller's next frame, which must be of this type. */
  async receive(type: number): Promise<Buffer> {
    if (this.disconnection.signal.aborted) throw interruption()
    const payload = await new Promise<Buffer | undefined>((settle) => {
      this.awaited = { type, settle }
    })
    if (!payload) throw interruption()
    return payload
  }

  end(type: number, payload?: string): void {
    this.send(type, payload)
    this.socket.end()
  }
}
