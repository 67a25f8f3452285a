// The landings that wait, and the output of the check that runs.
import type { QueueEntry } from '../../../hop/views/queue.js'
import { commandLine, duration } from '../../state-words.js'
import { type Block, fill, h, keyed, withAttributes } from './dom.js'
import { agentTag, ageLabel, listHeading, listItem } from './labels.js'
import { terminalText } from './output.js'
import { parts } from './source.js'

// These are made once and filled anew, so that the reader keeps their place in the output.
const command = h('span.path')
const elapsed = h('span.when.quiet')
const output = withAttributes(h('pre'), { tabindex: 0, 'aria-label': 'Output of the check' })
const running = h('div.box.running', h('header', h('span.pulse'), command, elapsed), output)

let shownOutput: string | undefined
let clock: ReturnType<typeof setTimeout> | undefined

export function queueBlocks(): Block {
  const { entries = [], check } = parts.queue ?? {}
  if (entries.length === 0) return null
  if (check) {
    fill(command, commandLine(check.command))
    showElapsed()
    showOutput(check.output)
  }
  return [
    listHeading('Queue', String(entries.length)),
    entries.map(entryRow),
    check && keyed('running', () => running),
  ]
}

function entryRow({ position, kind, attemptId, title, status, since }: QueueEntry): HTMLElement {
  const attempt = parts.board?.attempts.find((row) => row.attempt.id === attemptId)?.attempt
  const cells = [
    h('span.position.quiet', String(position)),
    h('span.title', title),
    agentTag(attempt?.agent ?? null),
    h('span.id', attempt?.name ?? kind),
    h(`span.pill.${status}`, status),
    ageLabel(since),
  ]
  return attempt ? listItem(attempt.id, 'row', cells) : h('div.row', cells)
}

function showElapsed(): void {
  clearTimeout(clock)
  const check = parts.queue?.check
  if (!check) return
  const seconds = Math.max(0, Math.floor((Date.now() - check.startedAt) / 1000))
  fill(elapsed, `running for ${seconds < 60 ? `${seconds}s` : duration(seconds * 1000)}`)
  clock = setTimeout(showElapsed, 1000)
}

/** Follows the end of the output, unless the reader has scrolled up. */
function showOutput(text: string): void {
  const wasAtEnd = output.scrollHeight - output.scrollTop - output.clientHeight < 8
  if (text !== shownOutput) fill(output, terminalText(text) || h('span.quiet', 'No output yet'))
  shownOutput = text
  if (wasAtEnd) requestAnimationFrame(() => (output.scrollTop = output.scrollHeight))
}
