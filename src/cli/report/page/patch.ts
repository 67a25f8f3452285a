import type { ShownDiff, ShownFile } from '../../../hop/views/report-diffs.js'
import { plural } from '../../../system/wording.js'
import { type Block, h, keyed, withAttributes } from './dom.js'
import { counts } from './labels.js'

// Files are open until this many lines are showing. The others are drawn when they are opened.
const MAX_OPEN_LINES = 600

/** The reader is referred to `command` for whatever is too long for the page. */
export function diffBlocks({ files, total }: ShownDiff, command: string): Block {
  let lines = 0
  return [
    h('h3', 'Changes', h('span.when', plural(total.files, 'file')), counts(total)),
    files.map((file) => {
      const size = file.patch?.split('\n').length ?? 0
      const isOpen = lines + size <= MAX_OPEN_LINES
      if (isOpen) lines += size
      return keyed([command, file], () => fileView(file, isOpen, command))
    }),
    total.files > files.length &&
      seeCommand(`And ${plural(total.files - files.length, 'more file')}`, command),
  ]
}

function seeCommand(what: string, command: string): HTMLElement {
  return h('p.note', `${what}; see `, h('code.command', command))
}

function fileView(file: ShownFile, isOpen: boolean, command: string): HTMLElement {
  const { path, from, status, added, removed, patch, cut, remark } = file
  const folder = path.slice(0, path.lastIndexOf('/', path.length - 2) + 1)
  const details = h(
    'details.box.file',
    h(
      'summary',
      h(
        'span.path',
        h('span.quiet', from ? `${from} → ${folder}` : folder),
        path.slice(folder.length),
      ),
      status !== 'modified' && h('span.pill', status),
      counts({ added: added ?? 0, removed: removed ?? 0 }),
    ),
  )
  const draw = (): void => {
    if (details.childElementCount > 1) return
    if (remark) details.append(h('p.note', remark))
    if (patch) details.append(...patchView(patch))
    if (added === null) details.append(seeCommand('A binary or very large file', command))
    else if (patch === null || cut) details.append(seeCommand('Too long to show in full', command))
    else if (!patch && !remark) details.append(h('p.note', 'No lines differ'))
  }
  details.addEventListener('toggle', draw)
  if (isOpen) draw()
  details.toggleAttribute('open', isOpen)
  return details
}

function patchView(patch: string): HTMLElement[] {
  const lines = patch.replace(/\n$/, '').split('\n')
  // A file that has CRLF throughout needs no marks. Where endings differ, the lines would look alike.
  const marksEndings = patch.includes('\r\n') && /^[-+ ](?:[^\n]*[^\r\n])?\n(?!\\)/m.test(patch)
  let [before, after] = [0, 0]
  // Line numbers are drawn by the style sheet, so that copying takes only the code.
  const number = (value: number | ''): HTMLElement =>
    withAttributes(h('span.number'), { 'data-n': value })
  const rows = lines.map((line) => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line)
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])]
    const text = line.replace(/\r$/, '')
    const kind = { '+': 'added', '-': 'removed', ' ': 'same' }[line[0]!]
    if (!kind) return h('div.hunk', text)
    const numbers = [
      number(kind === 'added' ? '' : before++),
      number(kind === 'removed' ? '' : after++),
    ]
    const ending = marksEndings && text !== line && h('span.crlf')
    return h(`div.${kind}`, numbers, h('span.code', text.slice(1), ending))
  })
  const view = h('div.patch', rows)
  return marksEndings ? [h('p.note', endingsRemark(lines)), view] : [view]
}

function endingsRemark(lines: string[]): string {
  const [removed, added] = ['-', '+'].map((sign) =>
    lines.flatMap((line) => (line[0] === sign ? line.slice(1).replace(/\r$/, '') : [])).join('\n'),
  )
  return `${removed === added ? 'Only line endings change. ' : ''}Lines that end in CRLF are marked; the others end in LF`
}
