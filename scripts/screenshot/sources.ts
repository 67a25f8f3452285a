// The made-up project, and what each agent does to it.

/** Replaces `old` with `text`; null appends. */
export type Edits = [path: string, old: string | null, text: string][]

const CLIENT = 'src/client.js'
const TEST = 'test/client.test.js'
const SEND = '  const response = await fetch(url, { headers, signal })\n'

export const first: Edits = [
  [
    'package.json',
    null,
    JSON.stringify({
      name: 'courier',
      type: 'module',
      scripts: { test: 'node --test', 'test:all': 'node --test --test-reporter=spec && sleep 600' },
    }),
  ],
  ['README.md', null, '# courier\n\nA small client for JSON APIs.\n'],
  [
    CLIENT,
    null,
    `import { HttpError } from './errors.js'

const headers = { accept: 'application/json' }

export async function get(url, { fetch }) {
  const response = await fetch(url, { headers })
  if (!response.ok) throw new HttpError(response.status)
  return response.json()
}

export async function list(url, options) {
  const page = await get(url, options)
  return page.items
}
`,
  ],
  ['src/errors.js', null, 'export class HttpError extends Error {}\n'],
  [
    TEST,
    null,
    `import assert from 'node:assert'
import test from 'node:test'
import { get } from '../src/client.js'

test('a 404 fails at once', async (t) => {
  const fetch = t.mock.fn(async () => new Response('', { status: 404 }))
  await assert.rejects(get('/', { fetch }))
  assert.equal(fetch.mock.callCount(), 1)
})
`,
  ],
]

export const timeouts: Edits = [
  [
    CLIENT,
    '{ fetch }) {\n',
    '{ fetch, timeout = 10_000 }) {\n  const signal = AbortSignal.timeout(timeout)\n',
  ],
  [CLIENT, '{ headers })', '{ headers, signal })'],
]

export const readme: Edits = [
  ['README.md', null, "\n## Quick start\n\n    await get('/users/1', { fetch })\n"],
]

export const retries: Edits = [
  [CLIENT, "errors.js'\n", "errors.js'\nimport { withRetries } from './retry.js'\n"],
  [
    CLIENT,
    SEND,
    '  const send = () => fetch(url, { headers, signal })\n  const response = await withRetries(send)\n',
  ],
  [
    'src/retry.js',
    null,
    `import { setTimeout as sleep } from 'node:timers/promises'

const isTransient = (response) => !response.ok

export async function withRetries(send, tries = 3) {
  for (let tried = 1; ; tried++) {
    const response = await send()
    if (!isTransient(response) || tried === tries) return response
    await sleep(50 * 2 ** tried)
  }
}
`,
  ],
]

export const retriesFixed: Edits = [
  ['src/retry.js', '(response) => !response.ok', '({ status }) => status === 429 || status >= 500'],
]

export const logging: Edits = [
  [CLIENT, SEND, `  const done = logRequest(url)\n${SEND}  done(response)\n`],
  [CLIENT, 'import', "import { logRequest } from './log.js'\nimport"],
  [
    'src/log.js',
    null,
    `export function logRequest(url, start = Date.now()) {
  return ({ status }) => console.debug(url, status, Date.now() - start)
}
`,
  ],
]

export const paging: Edits = [
  [
    CLIENT,
    '  return page.items\n',
    '  const rest = page.next ? await list(page.next, options) : []\n  return [...page.items, ...rest]\n',
  ],
]

export const headers: Edits = [
  ['src/version.js', null, "export { version } from '../package.json'\n"],
  ['test/version.test.js', null, "import '../src/version.js'\n"],
]

export const cache: Edits = [
  [
    'src/cache.js',
    null,
    'const responses = new Map()\n\nexport const cached = (url) => responses.get(url)\n',
  ],
  [CLIENT, 'const page = await get(', 'const page = cached(url) ?? await get('],
]
