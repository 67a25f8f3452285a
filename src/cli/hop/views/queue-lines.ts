// The landing queue, for `board` and `status`.
import type { NamedQueue } from '../../../hop/views/named-queue.js'
import { commandLine, duration } from '../../state-words.js'
import { table } from '../../table.js'
import type { Colours } from '../../text.js'
import { clip } from './layout.js'

export function queueLines(c: Colours, { entries }: NamedQueue): string[] {
  return table(
    entries.map(({ position, name, kind, status, since, title }) => [
      c.dim(`${position}.`),
      name ? c.yellow(name) : `(${kind})`,
      status === 'suspended' ? c.red(status) : status,
      c.dim(`queued for ${age(since)}`),
      clip(title, 48),
    ]),
  )
}

/** The running check with its age, and then the last line that it printed. */
export function runningCheckLines(c: Colours, { check }: NamedQueue): string[] {
  if (!check) return []
  const lastLine = check.output
    .trimEnd()
    .split(/[\r\n]/)
    .at(-1)
  return [
    `${clip(commandLine(check.command), 48)}, running for ${age(check.startedAt)}`,
    ...(lastLine ? [c.dim(`│ ${clip(lastLine)}`)] : []),
  ]
}

function age(since: number): string {
  return duration(Math.max(0, Date.now() - since))
}
