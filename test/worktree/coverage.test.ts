// The ignore rules, held to `git check-ignore`.
import fs from 'node:fs'
import fc from 'fast-check'
import t from '../support/tap.js'
import { repositoryAt } from '../../src/git/repository/discovery.js'
import { pathFromText, ROOT } from '../../src/system/tree-path.js'
import { Coverage } from '../../src/worktree/ignore/coverage.js'
import { readDirectoryRules } from '../../src/worktree/status/ignore-rules-on-disk.js'
import { runs } from '../support/random-edits.js'
import { Sandbox } from '../support/sandbox.js'

const DIRECTORIES = ['', 'a/', 'a/b/', 'a/b/a/', 'b/', 'x.d/']
const NAMES = ['f', 'F', 'ab', 'x.o', 'é', '.h', 'a b', 'a ', '#c', '!n', '[a]', 'q\\', 'n\nl', '-']
const PATHS = DIRECTORIES.flatMap((at) => [
  at.slice(0, -1),
  ...NAMES.map((name) => at + name),
]).slice(1)
// Not `a**`, which Git 2.39 lets match a `/`, against its own manual.
const PARTS = [
  ...['a', 'a', 'b', 'f', '*', '*', '**', '**', '*.o', 'x.*', '?', '??', 'a*', '*b', '**b', '***'],
  ...[
    '[a-f]',
    '[!a]',
    '[^a]b',
    '[[:upper:]]',
    '[]a]',
    '[a',
    '[z-a]',
    '[a-]',
    'é',
    '.*',
    '.',
    'a b',
  ],
  ...[
    'a\\ ',
    'a  ',
    ' a',
    'a\t',
    '\\#c',
    '#c',
    '\\!n',
    '\\[a]',
    'q\\\\',
    'q\\',
    '\\f',
    'n?l',
    '{a,b}',
  ],
]
const anyPattern = fc
  .tuple(
    fc.constantFrom('', '', '!', '/', '!/'),
    fc.array(fc.constantFrom(...PARTS), { minLength: 1, maxLength: 3 }),
    fc.constantFrom('', '', '/'),
    fc.boolean(),
  )
  .map(([start, parts, end, isShort]) => start + (isShort ? parts[0] : parts.join('/')) + end)
const anyFile = fc
  .tuple(
    fc.constantFrom('', '\ufeff', '\n'),
    fc.array(anyPattern, { maxLength: 4 }),
    fc.constantFrom('\n', '\r\n'),
    fc.boolean(),
  )
  .map(([start, patterns, end, isEnded]) => start + patterns.join(end) + (isEnded ? end : ''))

const RULED = ['', 'a/', 'a/b/']

for (const ignoreCase of [false, true]) {
  t.test(`random rules ignore what Git ignores, with core.ignoreCase=${ignoreCase}`, async (t) => {
    const repo = new Sandbox(t).repo()
    // Each sample of rules has a directory of its own, so that Git is asked once.
    const samples = fc.sample(fc.tuple(anyFile, anyFile, anyFile), runs(300))
    const globalExcludes = '*.o\r\nab\r\n!.h'
    repo.write({ '../global': globalExcludes, '.git/info/exclude': '!ab\n.h\n' })
    repo.git('config', 'core.excludesFile', repo.path('../global'))
    repo.git('config', 'core.ignoreCase', `${ignoreCase}`)
    const limits = { track: [], skip: [], maxFileSize: 0, entersRepositories: true }
    const coverage = new Coverage({ settings: { ...limits, ignoreCase, globalExcludes } })
    const top = repositoryAt(repo.root)!
    readDirectoryRules(coverage, top, ROOT)
    for (const [n, texts] of samples.entries()) {
      for (const at of DIRECTORIES) fs.mkdirSync(repo.path(`${n}/${at}`))
      for (const [level, at] of RULED.entries()) {
        repo.write({ [`${n}/${at}.gitignore`]: texts[level] })
        readDirectoryRules(coverage, top, pathFromText(`${n}/${at}`.slice(0, -1)))
      }
    }

    const asked = samples.flatMap((_, n) => PATHS.map((path) => `${n}/${path}`)).join('\0')
    const byGit = new Set(repo.ok('git', ['check-ignore', '-z', '--stdin'], asked).split('\0'))
    const disagreements = samples.flatMap((texts, n) => {
      const wrong = PATHS.find((path) => {
        const isDirectory = DIRECTORIES.includes(`${path}/`)
        return (
          coverage.excludes(pathFromText(`${n}/${path}`), isDirectory) !== byGit.has(`${n}/${path}`)
        )
      })
      return wrong ? [JSON.stringify([wrong, byGit.has(`${n}/${wrong}`), texts])] : []
    })
    t.strictSame(disagreements, [])
  })
}
