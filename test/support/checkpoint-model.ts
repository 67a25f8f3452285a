// What a rollback must do, worked out from plain copies of the tree and with none of the product.
import { isUtf8 } from 'node:buffer'
import fs from 'node:fs'
import type { Place } from './sandbox.js'

export type Picture = Record<string, string>
export type Covers = (path: string, picture: Picture) => boolean

export const isBelow = (path: string, directory: string) => path.startsWith(`${directory}/`)
export const isDirectory = (entry?: string) => Boolean(entry?.startsWith('directory'))
export const asText = (path: string) =>
  path.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(0xdc00 + byte.charCodeAt(0)))

/** Each nested repository's HEAD, by its directory. */
export function repositoriesIn(place: Place, picture = place.picture()) {
  const head = (path: string) => Buffer.from(`${place.root}/${path}/.git/HEAD`, 'latin1')
  return Object.fromEntries(
    Object.keys(picture)
      .filter((path) => isDirectory(picture[path]) && fs.existsSync(head(path)))
      .map((path) => [path, fs.readFileSync(head(path), 'utf8')]),
  )
}

/** Today's rules, for patterns that are a name or `*.log`. */
export function coverageOf(place: Place): Covers {
  const rules = place.picture()
  const repositories = repositoriesIn(place, rules)
  const hex = place.sh('git ls-files -z | od -An -v -tx1').replace(/\s/g, '')
  const tracked = Buffer.from(hex, 'hex').toString('latin1').split('\0')
  const patternsOf = (file: string) =>
    rules[file]?.startsWith('file') ? rules[file].replace(/^file \d+ /, '').split('\n') : []
  return (path, picture) => {
    let [patterns, excluded, at] = [patternsOf('.gitignore'), false, '']
    for (const name of path.split('/')) {
      at += name
      const directory = at !== path || isDirectory(picture[path])
      const matches = (pattern: string) =>
        [name, `!${name}`, directory && `${name}/`, name.endsWith('.log') && '*.log'].includes(
          pattern,
        )
      const ignored = /^[^!]/.test(patterns.findLast(matches) ?? '')
      excluded ||= ignored && (directory || name !== '.env')
      const covered = !excluded || tracked.some((t) => t === at || (directory && isBelow(t, at)))
      if (!covered || at === path) return covered
      if (repositories[at] && isUtf8(Buffer.from(at, 'latin1'))) [patterns, excluded] = [[], false]
      at += '/'
      patterns = [...patterns, ...patternsOf(`${at}.gitignore`)]
    }
    throw new Error('unreachable')
  }
}

/** The tree after a rollback from `now` to `then`. Undefined if something uncovered is in the way. */
export function expectedAfterRollback(
  then: Picture,
  now: Picture,
  repositories: string[],
  covers: Covers,
) {
  const wanted = Object.fromEntries(Object.entries(then).filter(([path]) => covers(path, then)))
  const aside = repositories.filter((path) => covers(path, now) && !isDirectory(wanted[path]))
  const staying = Object.keys(now).filter(
    (path) => !covers(path, now) && !aside.some((moved) => isBelow(path, moved)),
  )
  const expected = { ...wanted }
  for (const path of staying) {
    if (wanted[path]) return undefined
    expected[path] = now[path]
    for (const { index } of path.matchAll(/\//g)) {
      const above = path.slice(0, index)
      if (!isDirectory((expected[above] ??= now[above]))) return undefined
    }
  }
  return expected
}
