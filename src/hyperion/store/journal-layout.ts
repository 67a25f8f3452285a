// Lays a journal out as the project's formatter would. Biome and Prettier do not read our
// `.gitignore`, and their checks must not start to fail with the first checkpoint.
import { readFileSync } from 'node:fs'
import { LruCache } from '../../system/lru-cache.js'
import type { TreePath } from '../../system/tree-path.js'
import { statPath } from '../../worktree/files/read-entry.js'

/** The default line width of both. */
const LINE_WIDTH = 80
const DEFAULT_INDENT = '  '
const MAX_MANIFEST_BYTES = 2 ** 20

/** By the stat data of the `package.json` that each was read from. */
const indents = new LruCache<string>(16)

export function journalText(root: string, journal: object): string {
  const text = JSON.stringify(journal, null, indentIn(root))
  // Both keep an object on several lines, but put a list on one where it fits.
  return `${text.replace(/^.*\[\n[^]*?\n\s*\],?$/gm, joinedIfShort)}\n`
}

function joinedIfShort(list: string): string {
  const joined = list.replace(/,\n\s*/g, ', ').replace(/\n\s*/g, '')
  return joined.length <= LINE_WIDTH ? joined : list
}

/** A project that has such a formatter has a `package.json` that it has formatted. */
function indentIn(root: string): string {
  const stats = statPath(root, 'package.json' as TreePath)
  if (!stats?.isFile() || stats.size > MAX_MANIFEST_BYTES) return DEFAULT_INDENT
  return indents.get(`${root} ${stats.ino} ${stats.size} ${stats.ctimeMs}`, () => {
    try {
      return (
        /^[ \t]+(?=")/m.exec(readFileSync(`${root}/package.json`, 'utf8'))?.[0] ?? DEFAULT_INDENT
      )
    } catch {
      // No checkpoint fails for want of a layout.
      return DEFAULT_INDENT
    }
  })
}
