// The client's end of the socket.
import { Socket } from 'node:net'
import type { Address } from './address.js'
import { build, encodeFrame, Frame, frameReader, type Request } from './protocol.js'

export type Reply =
  | { outcome: 'answered'; result: unknown }
  /** `absent`: one may be started. `declined`: do the work here. `lost`: it died at work. */
  | { outcome: 'absent' | 'declined' | 'lost' }

type OnOutput = (type: number, bytes: Buffer) => void

const NO_LISTENER = ['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'EPIPE']

export function ask({ stem }: Address, request: Request, onOutput?: OnOutput): Promise<Reply> {
  return new Promise((resolve) => {
    let unanswered: 'absent' | 'declined' | 'lost' = 'absent'
    const socket = new Socket()
    // The server closes the connection after its last frame.
    const read = frameReader((type, payload) => {
      if (type === Frame.result)
        resolve({ outcome: 'answered', result: JSON.parse(payload.toString()) })
      else if (type === Frame.declined) resolve({ outcome: 'declined' })
      else if (type === Frame.leaving) resolve({ outcome: 'absent' })
      else if (type === Frame.started) unanswered = 'lost'
      else onOutput?.(type, payload)
    })
    socket.on('data', read)
    socket.on('error', ({ code }: NodeJS.ErrnoException) => {
      if (unanswered === 'absent' && !NO_LISTENER.includes(code!)) unanswered = 'declined'
    })
    socket.on('close', () => resolve({ outcome: unanswered }))
    socket.connect(`${stem}.sock`)
    socket.write(
      encodeFrame(Frame.request, JSON.stringify({ build, umask: process.umask(), ...request })),
    )
  })
}

/** As `ask`, starting the server if there is none. */
export async function askOrStart(
  address: Address,
  request: Request,
  onOutput?: OnOutput,
): Promise<Reply> {
  const reply = await ask(address, request, onOutput)
  if (reply.outcome !== 'absent') return reply
  await (await import('./start.js')).startServer(address)
  return ask(address, request, onOutput)
}
