import { redact } from '../../../system/secrets.js'

/** How much is kept of each end of a command's output, in characters. */
export const KEPT_AT_EACH_END = 32 * 1024

// This much more is held beyond each cut, so that a credential across the cut is still recognized.
const MARGIN = 20 * 1024
const HELD = KEPT_AT_EACH_END + MARGIN

// eslint-disable-next-line no-control-regex
const COLOUR = /\x1b\[[\d;]*[A-Za-z]/g

/** Takes output of any length in constant memory. */
export class CappedOutput {
  private start = ''
  private end = ''
  private length = 0

  add(text: string): void {
    this.length += text.length
    const room = 2 * HELD - this.start.length
    this.start += text.slice(0, room)
    this.end += text
    if (this.end.length > 4 * HELD) this.end = this.end.slice(-HELD)
  }

  async redacted(): Promise<string> {
    const omitted = this.length - 2 * KEPT_AT_EACH_END
    if (omitted <= 0) return redact(this.start)
    const start = await redact(this.start, 0, KEPT_AT_EACH_END)
    const end = await redact(this.end, this.end.length - KEPT_AT_EACH_END)
    return `${start}\n[${omitted} characters left out]\n${end}`
  }
}

/** Strips colour codes, since one next to a credential would hide where it starts. */
export function withoutColour(text: string): string {
  return text.replace(COLOUR, '')
}
