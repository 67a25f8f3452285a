// Random edits of a tree, over so few names that they keep colliding.
import fs from 'node:fs'
import fc from 'fast-check'
import type { Place } from './sandbox.js'

/** One byte to a character, as in `Place.picture`. */
const NAMES = ['a', 'b', 'a', 'b', 'build', 'x.log', 'keep.log', '.env', 'q "\n', '\xff\xfe']
const TEXTS = ['', 'one\n', 'two\n', 'one\r\ntwo', 'one\ntwo\nthree\n', '\0\xff']

export const anyPath = fc
  .array(fc.constantFrom(...NAMES), { minLength: 1, maxLength: 3 })
  .map((names) => names.join('/'))

const KINDS = {
  write: 6,
  overwrite: 4,
  remove: 3,
  move: 3,
  swap: 1,
  chmod: 2,
  symlink: 1,
  mkdir: 1,
  ignore: 2,
  many: 1,
  link: 1,
  repository: 1,
}
export type Edit = { edit: keyof typeof KINDS; path: string; pick: number; other: number }

export function anyEdit(...without: Edit['edit'][]) {
  const kinds = Object.entries(KINDS)
    .filter(([kind]) => !without.includes(kind as Edit['edit']))
    .flatMap(([kind, weight]) => Array(weight).fill(kind))
  const number = fc.noBias(fc.nat(9999))
  return fc.record({
    edit: fc.noBias(fc.constantFrom(...kinds)),
    path: anyPath,
    pick: number,
    other: number,
  }) as fc.Arbitrary<Edit>
}

const PATTERNS = ['*.log', '!keep.log', 'build/', '.env', 'b']
let repositories = 0

/** Returns the edit in words. */
export function applyEdit(place: Place, { edit, path, pick, other }: Edit) {
  const at = (name: string) => Buffer.from(`${place.root}/${name}`, 'latin1')
  const picture = place.picture()
  const existing = (kind = '', number = pick) => {
    const paths = Object.keys(picture).filter(
      (name) => picture[name].startsWith(kind) && !/many\//.test(name),
    )
    return paths.sort()[number % paths.length]
  }
  const remove = (name: string) => {
    if (fs.lstatSync(at(name), { throwIfNoEntry: false })?.isDirectory()) {
      for (const child of fs.readdirSync(at(name), 'latin1')) remove(`${name}/${child}`)
      fs.rmdirSync(at(name))
    } else if (fs.lstatSync(at(name), { throwIfNoEntry: false })) fs.unlinkSync(at(name))
  }
  const makeDirectory = (name: string) => {
    if (fs.lstatSync(at(name), { throwIfNoEntry: false })?.isDirectory()) return
    remove(name)
    fs.mkdirSync(at(name))
  }
  const vacated = (name: string) => {
    for (const { index } of name.matchAll(/\//g)) makeDirectory(name.slice(0, index))
    remove(name)
    return at(name)
  }
  const apart = (a?: string, b?: string) =>
    a && b && !`${a}/`.startsWith(`${b}/`) && !`${b}/`.startsWith(`${a}/`)
  const text = Buffer.from(other % 2 ? `${other}\n` : TEXTS[(other / 2) % TEXTS.length], 'latin1')
  const [any, file, second] = [existing(), existing('file'), existing('', other)]

  if (edit === 'write') fs.writeFileSync(vacated(path), text)
  else if (edit === 'symlink') fs.symlinkSync(['a', '../b', 'nowhere'][other % 3], vacated(path))
  else if (edit === 'mkdir') fs.mkdirSync(vacated(path))
  else if (edit === 'overwrite' && file && !file.endsWith('.gitignore')) {
    const { atime, mtime } = fs.statSync(at(file))
    fs.writeFileSync(at(file), text)
    fs.utimesSync(at(file), atime, mtime)
    return `overwrite ${file}`
  } else if (edit === 'remove' && any) {
    remove(any)
    return `remove ${any}`
  } else if (edit === 'move' && apart(any, path)) {
    fs.renameSync(at(any), vacated(path))
    return `move ${any} ${path}`
  } else if (edit === 'swap' && apart(any, second) && !/\.gitignore/.test(any + second)) {
    fs.renameSync(at(any), at('swapped'))
    fs.renameSync(at(second), at(any))
    fs.renameSync(at('swapped'), at(second))
    return `swap ${any} ${second}`
  } else if (edit === 'chmod' && any && !picture[any].startsWith('link')) {
    const modes = picture[any].startsWith('file') ? [0o600, 0o755, 0o664] : [0o700, 0o775]
    fs.chmodSync(at(any), modes[other % modes.length])
    return `chmod ${any}`
  } else if (edit === 'ignore') {
    const name = `${pick % 2 && existing('directory') ? `${existing('directory')}/` : ''}.gitignore`
    const patterns = PATTERNS.filter((_, bit) => (other >> bit) & 1)
    fs.writeFileSync(vacated(name), patterns.join('\n'))
    return `${name}: ${patterns}`
  } else if (edit === 'many') {
    // Enough for a manifest to spill into layers, and at times for the ledger to be saved.
    makeDirectory('many')
    for (let n = 0; n < (pick % 4 ? 70 : 260); n++)
      fs.writeFileSync(vacated(`many/${n}`), `${other % 3} ${n % 50}\n`)
    return 'many'
  } else if (edit === 'link' && apart(file, path) && !file.endsWith('.gitignore')) {
    fs.linkSync(at(file), vacated(path))
    fs.appendFileSync(at(path), text)
    return `link ${file} ${path}`
  } else if (edit === 'repository') {
    const name = (pick % 3 === 0 && existing('directory')) || path
    fs.mkdirSync(vacated(`${name}/.git`))
    for (const part of ['objects', 'refs']) fs.mkdirSync(at(`${name}/.git/${part}`))
    fs.writeFileSync(at(`${name}/.git/HEAD`), `ref: refs/heads/r${repositories++}\n`)
    fs.writeFileSync(vacated(`${name}/a`), text)
    return `repository ${name}`
  } else return 'nothing'
  return `${edit} ${path}`
}

/** Seeded and short, unless HOP_TEST_SEED and HOP_TEST_RUNS ask for more. */
export function runs(numRuns: number) {
  const { HOP_TEST_SEED = 1, HOP_TEST_RUNS = numRuns } = process.env
  return { seed: Number(HOP_TEST_SEED), numRuns: Number(HOP_TEST_RUNS), endOnFailure: true }
}

/** Gives `action` something to register teardowns with, and runs them after it. */
export async function withTeardown(action: (scope) => Promise<void>) {
  const teardowns: (() => unknown)[] = []
  try {
    await action({ teardown: (each) => teardowns.unshift(each) })
  } finally {
    for (const each of teardowns) await each()
  }
}
