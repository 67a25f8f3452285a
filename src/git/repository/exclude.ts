// `.git/info/exclude`, which all of a repository's worktrees share.
import { appendFileSync, mkdirSync, realpathSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { writeDurably } from '../../system/durable.js'
import { readIfPresent } from '../../system/read-file.js'
import type { Location } from './discovery.js'

/** Adds a pattern, or several lines that belong together, unless they are there. */
export function exclude(location: Location, lines: string): void {
  if (isExcluded(location, lines)) return
  const { file, text } = readExclude(location)
  mkdirSync(dirname(file), { recursive: true })
  appendFileSync(file, `${text === '' || text.endsWith('\n') ? '' : '\n'}${lines}\n`, {
    flush: true,
  })
}

export function isExcluded(location: Location, lines: string): boolean {
  const { text } = readExclude(location)
  return `\n${text.replaceAll('\r\n', '\n')}\n`.includes(`\n${asBytes(lines)}\n`)
}

export function unexclude(location: Location, lines: string): void {
  const { file, text } = readExclude(location)
  const without = `\n${text}`.replace(`\n${asBytes(lines)}\n`, '\n').slice(1)
  if (without === text) return
  writeDurably(realpathSync(file), Buffer.from(without, 'latin1'), { mode: statSync(file).mode })
}

function readExclude({ commonDir }: Location): { file: string; text: string } {
  const file = join(commonDir, 'info', 'exclude')
  return { file, text: readIfPresent(file)?.toString('latin1') ?? '' }
}

function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1')
}
