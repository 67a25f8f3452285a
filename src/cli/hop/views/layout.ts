// The pieces that the terminal's views are made of. Users' text is made safe on its way in here.
import type { FileChange } from '../../../git/diff/patches.js'
import type { Prompt } from '../../../hop/store/prompts.js'
import type { StateKind } from '../../../hop/store/state-format.js'
import type { Entry } from '../../../hop/views/entries.js'
import type { Check } from '../../../hop/views/evidence.js'
import { totalOf } from '../../../hop/views/diff-total.js'
import { plural } from '../../../system/wording.js'
import { ago, checkRemark, commandLine, kindOf, type Remark, shortId } from '../../state-words.js'
import { table } from '../../table.js'
import { type Colours, safe, safeBlock } from '../../text.js'

const TONES = {
  good: ['✓', 'green'],
  bad: ['✗', 'red'],
  warn: ['!', 'yellow'],
  plain: ['·', 'dim'],
} as const

const KIND_COLOURS = {
  prompt: 'blue',
  checkpoint: 'dim',
  proposal: 'magenta',
  accepted: 'green',
  failed: 'red',
  cancelled: 'dim',
} as const

export const limitOption = (fallback: number) =>
  ({
    limit: {
      type: 'number',
      alias: 'n',
      default: fallback,
      describe: 'Show the newest N states; 0 for all',
    },
  }) as const

export function colourByKind(c: Colours, kind: StateKind, text: string): string {
  return c[KIND_COLOURS[kind]](text)
}

export function clip(text: string, maxLength = 72): string {
  const characters = [...text]
  return safe(
    characters.length > maxLength ? `${characters.slice(0, maxLength - 1).join('')}…` : text,
  )
}

export function indented(lines: readonly string[], by = '  '): string[] {
  return lines.map((line) => line && by + line)
}

/** Joins the blocks that are not empty, with a blank line between them. */
export function paragraphs(...blocks: readonly string[][]): string[] {
  return blocks
    .filter(({ length }) => length > 0)
    .flatMap((block, at) => (at ? ['', ...block] : block))
}

export function quoted(c: Colours, text: string): string[] {
  return safeBlock(text.trimEnd())
    .split('\n')
    .map((line) => `${c.dim('│')} ${line}`.trimEnd())
}

export function remarkLine(c: Colours, { tone, text }: Remark): string {
  const [mark, colour] = TONES[tone]
  return `${c[colour](mark)} ${tone === 'plain' ? c.dim(safe(text)) : safe(text)}`
}

export function checkLine(c: Colours, check: Check): string {
  const { tone, text } = checkRemark(check)
  return remarkLine(c, { tone, text: `${clip(commandLine(check.command), 48)} ${text}` })
}

export function promptLines(c: Colours, prompts: readonly Prompt[]): string[] {
  return prompts.flatMap(({ id, text, createdAt }) => [
    `${colourByKind(c, 'prompt', shortId(id))} ${c.dim(`asked ${ago(createdAt)}`)}`,
    ...quoted(c, text),
  ])
}

/** The columns of one state in a list. */
export function entryCells(c: Colours, entry: Entry): string[] {
  const { id, kind, name, agent, createdAt, verdict, title } = entry
  return [
    colourByKind(c, kind, shortId(id)),
    c.dim(ago(createdAt)),
    c.dim(kindOf(entry)),
    name ? c.yellow(clip(name, 32)) : '',
    agent ? c.cyan(clip(agent, 16)) : '',
    verdict ? (verdict === 'passed' ? c.green('✓') : c.red('✗')) : '',
    kind === 'checkpoint' || kind === 'cancelled' ? c.dim(clip(title)) : clip(title),
  ]
}

export function lineCounts(
  c: Colours,
  { added, removed }: Pick<FileChange, 'added' | 'removed'>,
): string {
  if (added === null) return c.dim('binary')
  return (
    [added && c.green(`+${added}`), removed && c.red(`-${removed}`)].filter(Boolean).join(' ') ||
    c.dim('±0')
  )
}

export function totalLine(c: Colours, files: readonly FileChange[]): string {
  return files.length
    ? `${plural(files.length, 'file')}, ${lineCounts(c, totalOf(files))}`
    : 'no changes'
}

export function fileLines(c: Colours, files: readonly FileChange[]): string[] {
  if (files.length === 0) return []
  const rows = files.map((file) => [
    c.dim(file.status[0]!.toUpperCase()),
    safe(file.from ? `${file.from} → ${file.path}` : file.path),
    lineCounts(c, file),
  ])
  return [...table(rows), totalLine(c, files)]
}

export function olderStatesNotes(more: boolean): string[] {
  return more ? ["there are older states; '--limit 0' shows all"] : []
}
