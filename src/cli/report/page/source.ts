// Where the page's data comes from: the report that the file holds, or else the server.
import type { Report } from '../../../hop/views/report.js'
import type { DiffOutline, ShownDiff } from '../../../hop/views/report-diffs.js'
import type { Evidence } from '../../../hop/store/evidence.js'
import { LruCache } from '../../../system/lru-cache.js'
import type { Failure, Parts, Requests, Update } from '../parts.js'

const embedded = document.getElementById('report')

export const report = embedded && (JSON.parse(embedded.textContent) as Report)
export const isLive = !report

/** A part is absent until it arrives. A report has no queue and no turns. */
export const parts: Partial<Parts> = report ? { heading: report, board: report, graph: report } : {}
export const failures = new Map<keyof Parts, Failure>()

export const OFFLINE: Failure = {
  code: 'offline',
  message: 'the server has stopped, so this page is out of date',
  next: "run 'git hop ui' again, and open its new address",
}

const answers = new LruCache<unknown>(100)

/** Keeps `parts` up to date. A hidden page hangs up, so that the server has nothing to do. */
export function follow(onUpdate: () => void, onConnection: (isUp: boolean) => void): void {
  let events: EventSource | undefined
  const connectIfVisible = (): void => {
    events?.close()
    if (document.hidden) return
    events = new EventSource('events')
    events.onopen = () => onConnection(true)
    events.onerror = () => onConnection(false)
    events.onmessage = ({ data }) => {
      const { name, value, failure } = JSON.parse(data) as Update
      if (failure) failures.set(name, failure)
      else failures.delete(name)
      if (value) Object.assign(parts, { [name]: value })
      onUpdate()
    }
  }
  document.addEventListener('visibilitychange', connectIfVisible)
  connectIfVisible()
}

class RequestError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message)
  }
}

export async function ask<Path extends keyof Requests>(
  path: Path,
  request: Requests[Path][0],
): Promise<Requests[Path][1]> {
  const headers = { 'Content-Type': 'application/json' }
  const { data, error } = await fetch(path, {
    method: 'POST',
    headers,
    body: JSON.stringify(request),
  })
    .then((response) => response.json())
    .catch(() => ({ error: OFFLINE }))
  if (error) throw new RequestError(error)
  return data
}

/** As `ask`, for an answer that stays the same for as long as `version` does. */
export async function askOnce<Path extends keyof Requests>(
  path: Path,
  request: Requests[Path][0],
  version?: unknown,
): Promise<Requests[Path][1]> {
  const key = JSON.stringify([path, request, version])
  return answers.set(key, answers.peek(key) ?? (await ask(path, request))) as Requests[Path][1]
}

export async function diffOf(outline: DiffOutline): Promise<ShownDiff> {
  const [from, to] = outline.trees
  return isLive ? askOnce('diff', { from, to }) : (outline as DiffOutline & ShownDiff)
}

export async function outputOf({ id, output }: Evidence): Promise<string> {
  return isLive ? askOnce('output', { id }) : output
}

export function failureOf(thrown: unknown): Failure {
  if (thrown instanceof RequestError) return thrown.failure
  throw thrown
}
