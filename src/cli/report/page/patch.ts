import type { ShownDiff, ShownFile } from '../../../hop/views/report-diffs.js'
import { plural } from '../../../system/wording.js'
import { type Child, counts, h, withAttributes } from './dom.js'

// Files are open until this many lines are showing. The others are drawn when they are opened.
const MAX_OPEN_LINES = 600

/** The reader is referred to `command` for whatever is too long for the page. */
export function diffView({ files, total }: ShownDiff, command: string): Child {
  const seeCommand = (what: string): HTMLElement => h('p.note', `${what}; see `, h('code', command))
  let lines = 0
  return [
    files.map((file) => {
      const size = file.patch?.split('\n').length ?? 0
      const isOpen = lines + size <= MAX_OPEN_LINES
      if (isOpen) lines += size
      return fileView(file, isOpen, seeCommand)
    }),
    total.files > files.length &&
      seeCommand(`And ${plural(total.files - files.length, 'more file')}`),
  ]
}

function fileView(
  file: ShownFile,
  isOpen: boolean,
  seeCommand: (what: string) => Node,
): HTMLElement {
  const { path, from, status, added, removed, patch, cut } = file
  const folder = path.slice(0, path.lastIndexOf('/') + 1)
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
    if (patch) details.append(h('div.patch', patchRows(patch)))
    if (added === null) details.append(seeCommand('A binary or very large file'))
    else if (patch === null || cut) details.append(seeCommand('Too long to show in full'))
    else if (!patch) details.append(h('p.note', 'No lines differ'))
  }
  details.addEventListener('toggle', draw)
  if (isOpen) draw()
  details.toggleAttribute('open', isOpen)
  return details
}

function patchRows(patch: string): HTMLElement[] {
  let [before, after] = [0, 0]
  // Line numbers are drawn by the style sheet, so that copying takes only the code.
  const number = (value: number | ''): HTMLElement =>
    withAttributes(h('span.number'), { 'data-n': value })
  return patch
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .map((line) => {
      const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line)
      if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])]
      const kind = { '+': 'added', '-': 'removed', ' ': 'same' }[line[0]!]
      if (!kind) return h('div.hunk', line)
      const numbers = [
        number(kind === 'added' ? '' : before++),
        number(kind === 'removed' ? '' : after++),
      ]
      return h(`div.${kind}`, numbers, h('span.code', line.slice(1)))
    })
}
