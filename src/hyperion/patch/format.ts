// Git's patch format, for one path.
import { isUtf8 } from 'node:buffer'
import { deflateSync } from 'node:zlib'
import { structuredPatch } from 'diff'
import { formatOfId } from '../../git/repository/object-format.js'
import type { TreePath } from '../../system/tree-path.js'
import type { Entry } from '../../worktree/files/entry.js'
import { asGitEntry } from '../../worktree/status/git-baseline.js'

/** An entry with its bytes. */
export interface Side extends Entry {
  bytes: Buffer
}

const NO_NEWLINE = '\\ No newline at end of file'
// Finding the shortest edit is quadratic. Past this, the whole file is replaced instead.
const MAX_EDITS = 2000
const BASE_85 =
  '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~'
const BYTES_A_LINE = 52

export function isText(side: Side | undefined): boolean {
  return !side || (!side.bytes.includes(0) && isUtf8(side.bytes))
}

/** One path's patch; empty if Git would see no change. The two sides must be of one kind. */
export function patchLines(
  path: TreePath,
  before: Side | undefined,
  after: Side | undefined,
): string[] {
  const [oldMode, newMode] = [before, after].map((side) => asGitEntry(side)?.mode.toString(8))
  const isSame = before?.oid === after?.oid
  if (isSame && oldMode === newMode) return []
  const [a, b] = [quote(`a/${path}`), quote(`b/${path}`)]
  const header = [`diff --git ${a} ${b}`]
  if (!before) header.push(`new file mode ${newMode}`)
  else if (!after) header.push(`deleted file mode ${oldMode}`)
  else if (oldMode !== newMode) header.push(`old mode ${oldMode}`, `new mode ${newMode}`)
  if (isSame) return header
  const { noObject } = formatOfId((before ?? after)!.oid)
  header.push(
    `index ${before?.oid ?? noObject}..${after?.oid ?? noObject}${oldMode === newMode ? ` ${newMode}` : ''}`,
  )
  if (!isText(before) || !isText(after))
    return [...header, 'GIT binary patch', ...literal(after), ...literal(before)]
  const body = hunks(before, after)
  // Git ends a name that has a space in it with a tab.
  const end = a.includes(' ') && !a.startsWith('"') ? '\t' : ''
  const names = [`--- ${before ? a + end : '/dev/null'}`, `+++ ${after ? b + end : '/dev/null'}`]
  return body.length > 0 ? [...header, ...names, ...body] : header
}

export function hunks(before: Side | undefined, after: Side | undefined): string[] {
  const [old, now] = [before?.bytes.toString() ?? '', after?.bytes.toString() ?? '']
  if (old === now) return []
  const shortest =
    old && now
      ? structuredPatch('', '', old, now, '', '', { context: 3, maxEditLength: MAX_EDITS })
      : undefined
  const range = (start: number, count: number): string =>
    count === 1 ? `${start}` : `${count ? start : start - 1},${count}`
  return (shortest?.hunks ?? [wholeFile(old, now)]).flatMap(
    ({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
      ...lines,
    ],
  )
}

function wholeFile(old: string, now: string): ReturnType<typeof structuredPatch>['hunks'][number] {
  const marked = (text: string, sign: string): [lines: string[], count: number] => {
    const lines = text.split('\n').map((line) => sign + line)
    return lines.at(-1) === sign
      ? [lines.slice(0, -1), lines.length - 1]
      : [[...lines, NO_NEWLINE], lines.length]
  }
  const [[removed, oldLines], [added, newLines]] = [marked(old, '-'), marked(now, '+')]
  return { oldStart: 1, oldLines, newStart: 1, newLines, lines: [...removed, ...added] }
}

function literal(side: Side | undefined): string[] {
  const packed = deflateSync(side?.bytes ?? '')
  const lines = [`literal ${side?.bytes.length ?? 0}`]
  for (let start = 0; start < packed.length; start += BYTES_A_LINE) {
    const length = Math.min(BYTES_A_LINE, packed.length - start)
    const padded = Buffer.concat(
      [packed.subarray(start, start + length)],
      Math.ceil(length / 4) * 4,
    )
    // A to Z stand for 1 to 26 bytes, and a to z for 27 to 52.
    let line = BASE_85[9 + length]!
    for (let at = 0; at < padded.length; at += 4) {
      for (let power = 4; power >= 0; power--)
        line += BASE_85[Math.floor(padded.readUInt32BE(at) / 85 ** power) % 85]
    }
    lines.push(line)
  }
  return [...lines, '']
}

function quote(name: string): string {
  const escaped = name.replace(/[^ -~]|["\\]/g, (byte) =>
    byte === '"' || byte === '\\'
      ? `\\${byte}`
      : `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`,
  )
  return escaped === name ? name : `"${escaped}"`
}
