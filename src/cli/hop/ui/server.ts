// The HTTP side of 'git hop ui': the page, its stream of updates, and its requests.
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { withScope } from '../../../system/command-scope.js'
import { CommandError, errorCode, UsageError } from '../../../system/errors.js'
import type { Context } from '../../command.js'
import { failureOf } from '../../output.js'
import { liveDocument } from '../../report/document.js'
import { admit } from './admit.js'
import { Feed } from './feed.js'
import { Readers } from './readers.js'
import { answer } from './requests.js'

export interface Site {
  url: string
  port: number
  /** Resolves when the page has been fetched for the first time. */
  visited: Promise<void>
  /** Interrupts the actions under way, as Ctrl-C would their commands. */
  close(this: void): void
}

const LARGEST_REQUEST = 2 ** 16
const LARGEST_BACKLOG = 2 ** 24
const HEADERS = {
  'Cache-Control': 'no-store',
  'Content-Security-Policy': "frame-ancestors 'none'",
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
}

export async function serve(
  context: Context,
  options: { port: number; limit: number },
): Promise<Site> {
  const token = randomBytes(24).toString('base64url')
  const page = liveDocument()
  const readers = new Readers(context, options.limit)
  const feeds = readers.all.map((reader) => new Feed(reader))
  const closing = new AbortController()
  const { signal } = closing
  let onVisit: () => void
  const visited = new Promise<void>((resolve) => (onVisit = resolve))

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const start = (status: number, type: string): ServerResponse =>
      response.writeHead(status, { ...HEADERS, 'Content-Type': `${type}; charset=utf-8` })
    const path = admit(request, token)
    if (path === undefined) {
      start(403, 'text/plain').end("Open the whole address that 'git hop ui' printed.\n")
    } else if (request.method === 'POST') {
      const result = await readJson(request)
        .then((body) => answer({ context, readers }, path, body))
        .then((data) => ({ ok: true, data }), failureOf)
      start(result.ok ? 200 : 400, 'application/json').end(JSON.stringify(result))
    } else if (path === 'events') {
      start(200, 'text/event-stream').flushHeaders()
      const send = (json: string): boolean => {
        if (response.writableLength > LARGEST_BACKLOG) return false
        response.write(`data: ${json}\n\n`)
        return true
      }
      for (const feed of feeds) response.on('close', feed.subscribe(send))
    } else if (path === '') {
      start(200, 'text/html').end(page)
      onVisit()
    } else {
      start(404, 'text/plain').end('Not found.\n')
    }
  }

  const server = createServer(
    (request, response) => void withScope({ signal }, () => respond(request, response)),
  )
  await once(server.listen(options.port, '127.0.0.1'), 'listening').catch((cause: unknown) => {
    const why = errorCode(cause) === 'EADDRINUSE' ? 'it is in use' : (cause as Error).message
    throw new CommandError('port_unavailable', `cannot listen on port ${options.port}: ${why}`, {
      next: 'choose another, or leave out --port',
      cause,
    })
  })
  const { port } = server.address() as AddressInfo
  const close = (): void => {
    closing.abort()
    server.close().closeAllConnections()
  }
  return { url: `http://127.0.0.1:${port}/${token}/`, port, visited, close }
}

async function readJson(request: IncomingMessage): Promise<unknown> {
  let text = ''
  for await (const chunk of request.setEncoding('utf8'))
    if (text.length <= LARGEST_REQUEST) text += chunk as string
  try {
    if (text.length <= LARGEST_REQUEST) return JSON.parse(text)
  } catch {
    // It is refused below.
  }
  throw new UsageError(
    'bad_request',
    `the request is not JSON of up to ${LARGEST_REQUEST} characters`,
    {
      next: 'send less, or load the page again',
    },
  )
}
