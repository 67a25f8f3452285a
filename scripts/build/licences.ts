import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

const NODEGIT = 'node_modules/nodegit'
/** What nodegit links into its binding. libgit2's file also covers zlib, PCRE and its other parts. */
const LINKED = {
  libgit2: 'libgit2/COPYING',
  "libgit2's LibXDiff": 'libgit2/deps/xdiff/xdiff.h',
  libssh2: 'libssh2/COPYING',
  'http-parser': 'http_parser/LICENSE-MIT',
}

/** Gathers the licence of every library in the bundles' sources or in nodegit's binding. */
export function writeLicences(sources: string[]): void {
  const folders = sources.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? [])
  const packages = new Set([...folders, NODEGIT, 'node_modules/@axosoft/nan'])
  const notices = [
    ...[...packages].sort().map(noticeOf),
    ...Object.entries(LINKED).map(linkedNotice),
  ]
  writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join(`\n${'-'.repeat(80)}\n\n`))
}

function linkedNotice([name, file]: [string, string]): string {
  const text = readFileSync(join(NODEGIT, 'vendor', file), 'utf8')
  // A header has its notice in its first comment.
  const notice = file.endsWith('.h') ? text.slice(0, text.indexOf('*/') + 2) : text.trim()
  return `${name}, whose source is in vendor/ of the npm package nodegit\n\n${notice}\n`
}

function noticeOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8').trim())
  if (!license && texts.length === 0) throw new Error(`cannot bundle '${name}': it has no licence`)
  return `${[`${name} ${version} (${license ?? 'see below'})`, ...texts].join('\n\n')}\n`
}
