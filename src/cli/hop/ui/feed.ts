// Keeps one part of the page up to date, for as long as some page is in sight.
import { setTimeout as sleep } from 'node:timers/promises'
import { toCommandError } from '../../../system/errors.js'
import type { Parts } from '../../report/parts.js'

export interface Reader<Name extends keyof Parts = keyof Parts> {
  name: Name
  /** Something cheap that differs whenever `read` may give another value. */
  stamp(): unknown
  read(): Promise<Parts[Name]> | Parts[Name]
}

/** Returns false if it has sent nothing, because the page has yet to read what came before. */
type Send = (json: string) => boolean

const PAUSE_MS = 400
const PAUSE_AFTER_FAILURE_MS = 3000
/** Where a stamp needs a scan, as on a network mount, the pause is this many times as long. */
const PAUSE_PER_STAMP = 20

export class Feed {
  /** Each with the last update that it has sent. */
  private readonly subscribers = new Map<Send, string | undefined>()
  private isFollowing = false
  private last?: { stamp?: string; update: string }
  private stampCosts = [0, 0, 0]

  constructor(private readonly reader: Reader) {}

  /** `send` gets the part as it is now, and then each change. Returns the function that stops that. */
  subscribe(send: Send): () => void {
    this.subscribers.set(send, undefined)
    if (!this.isFollowing) void this.follow()
    return () => void this.subscribers.delete(send)
  }

  private async follow(): Promise<void> {
    this.isFollowing = true
    while (this.subscribers.size > 0) {
      const { stamp, update } = (this.last = await this.look())
      for (const [send, sent] of this.subscribers)
        if (sent !== update && send(update)) this.subscribers.set(send, update)
      // The cheapest of the last stamps counts, since other work can hold any one of them up.
      const pause = Math.max(PAUSE_MS, PAUSE_PER_STAMP * Math.min(...this.stampCosts))
      await sleep(stamp ? pause : PAUSE_AFTER_FAILURE_MS, undefined, { ref: false })
    }
    this.isFollowing = false
  }

  /** The stamp is taken first, so that a change during the read is seen the next time. */
  private async look(): Promise<{ stamp?: string; update: string }> {
    const { name } = this.reader
    try {
      const start = performance.now()
      const stamp = JSON.stringify([await this.reader.stamp()])
      this.stampCosts = [...this.stampCosts.slice(1), performance.now() - start]
      if (stamp === this.last?.stamp) return this.last
      return { stamp, update: JSON.stringify({ name, value: await this.reader.read() }) }
    } catch (error) {
      const { code, message, next } = toCommandError(error)
      return { update: JSON.stringify({ name, failure: { code, message, next } }) }
    }
  }
}
