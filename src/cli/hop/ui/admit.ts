// Who may talk to the server. Any program on this machine can reach its port, and so can any site
// that is open in the user's browser.
import { timingSafeEqual } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import { digest } from '../../../system/digest.js'

/**
 * What a request asks for, which is its path after the token. Undefined if it is to be refused.
 *
 * The token is in the path, and not in a cookie, which browsers also send to other ports.
 */
export function admit(request: IncomingMessage, token: string): string | undefined {
  const { method, headers, url = '', socket } = request
  const [, given = '', path] = /^\/([^/?]*)\/([^?]*)/.exec(url) ?? []
  // Another name is a site whose DNS entry has been pointed at this machine.
  const hosts = ['127.0.0.1', 'localhost'].map(
    (name) => new URL(`http://${name}:${socket.localPort}`).host,
  )
  // Browsers send no Origin when they open a page, and always with a POST.
  const isOwnOrigin =
    headers.origin === undefined ? method === 'GET' : headers.origin === `http://${headers.host}`
  const hasToken = timingSafeEqual(Buffer.from(digest(given)), Buffer.from(digest(token)))
  return hasToken && isOwnOrigin && hosts.includes(headers.host ?? '') ? path : undefined
}
