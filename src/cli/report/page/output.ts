// A check with its output, which opens where the failure seems to be.
import type { Check } from '../../../hop/views/evidence.js'
import { checkRemark, commandLine } from '../../state-words.js'
import { type Child, h, withAttributes } from './dom.js'
import { mark } from './labels.js'

const FAILURE =
  /\bnot ok\b|\bFAIL|\b\w*(?:Error|Exception)\b|\bERR(?:OR)?\b|\berror\b[:[ ]|\bpanic|\bTraceback\b|[✗✕✖×]|(?<!\b0 )\b(?:failed|failing|failure)\b/
const SUCCESS = /^\s*(?:ok\b|PASS|[✓✔√]|# Subtest)/
const GAP = /^\[\d+ characters left out\]$/

/** `whereToRead` says how to get at the lines that are left out, if any are. */
export function checkView(check: Check, whereToRead: Child): HTMLElement {
  const { tone, text } = checkRemark(check)
  const details = h(
    'details.box.check',
    h(
      'summary',
      mark(tone),
      h('span.path', commandLine(check.command)),
      h('span.when.quiet', text),
    ),
  )
  const draw = (): void => {
    if (details.childElementCount > 1) return
    if (!check.output) return details.append(h('p.note', 'It printed nothing'))
    const lines = terminalText(check.output).split(/(?<=\n)/)
    const output = h(
      'pre',
      lines.map((line) => lineView(line, check.exitCode !== 0)),
    )
    details.append(withAttributes(output, { tabindex: 0 }))
    if (output.querySelector('.gap')) details.append(h('p.note', whereToRead))
    const failure = output.querySelector<HTMLElement>('.failure')
    output.scrollTop = failure ? failure.offsetTop - output.clientHeight / 3 : output.scrollHeight
  }
  details.addEventListener('toggle', draw)
  details.toggleAttribute('open', tone === 'bad')
  return details
}

export function terminalText(output: string): string {
  return output.replace(/\r\n?/g, '\n').replace(/^\n+/, '')
}

function lineView(line: string, hasFailed: boolean): Child {
  if (GAP.test(line.trimEnd())) return h('span.gap', line)
  return hasFailed && FAILURE.test(line) && !SUCCESS.test(line) ? h('span.failure', line) : line
}
