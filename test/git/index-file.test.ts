import fs from 'node:fs'
import { dirname } from 'node:path'
import fc from 'fast-check'
import t from '../support/tap.js'
import { encodeFile } from '../../src/git/index/index-format.js'
import { readIndex } from '../../src/git/index/index-reader.js'
import { hasClash, spliceIndex } from '../../src/git/index/index-splice.js'
import { pathText } from '../../src/system/tree-path.js'
import { type Place, Sandbox } from '../support/sandbox.js'

const FILES = Object.fromEntries(
  [...Array.from({ length: 150 }, (_, n) => `d${n % 3}/file${n}`), 'a', 'a.b', 'é', 'n\nl'].map(
    (name) => [name, name],
  ),
)
const FLAGS = `touch new; git add -N new; git update-index --skip-worktree a
  git update-index --assume-unchanged a.b`
const ODD = `id=$(git rev-parse :a)
  printf "100755 $id %s\\tconflict\\n" 1 2 3 | git update-index --index-info
  git update-index --add --cacheinfo "160000,$id,sub" --cacheinfo "120000,$id,${'long/'.repeat(900)}x"`
const SPLIT = `git config splitIndex.maxPercentChange 100; git update-index --split-index
  git rm -rq d1; echo z | tee d0/* d2/file2 added; git add -A`

const FORMS: [name: string, version: number, script: string][] = [
  ['version 2', 2, ODD],
  ['version 3', 3, FLAGS],
  ['version 4', 4, `${ODD}; ${FLAGS}; git update-index --index-version 4`],
  ['split', 2, `${SPLIT}; ${ODD}`],
  ['split version 4', 4, `git update-index --index-version 4; ${SPLIT}; ${FLAGS}`],
  ['sparse', 3, 'git sparse-checkout set --sparse-index d0'],
]

const byGit = (repo: Place) =>
  repo.git('ls-files', '-z', '--stage', '-v', '--sparse').split('\0').slice(0, -1)

const byUs = (repo: Place) =>
  [...readIndex(repo.path('.git')).entries()].map((entry) => {
    const tag = entry.skipWorktree ? 'S' : entry.stage ? 'M' : entry.assumeUnchanged ? 'h' : 'H'
    const mode = entry.mode.toString(8).padStart(6, '0')
    return `${tag} ${mode} ${entry.oid} ${entry.stage}\t${pathText(entry.path)}`
  })

for (const hash of ['sha1', 'sha256'])
  for (const [name, version, script] of FORMS) {
    t.test(
      `a ${name} ${hash} index reads as Git lists it, and Git reads one spliced from it`,
      async (t) => {
        const repo = new Sandbox(t, { env: { GIT_DEFAULT_HASH: hash } }).repo(FILES)
        const first = readIndex(repo.path('.git'))
        repo.sh(script)
        t.equal(fs.readFileSync(repo.path('.git/index')).readUInt32BE(4), version)
        const listed = byGit(repo)
        t.strictSame(byUs(repo), listed)

        const index = readIndex(repo.path('.git'))
        repo.write({
          '.git/index': spliceIndex(first, index, index.pathsDifferingFrom(first)).bytes,
        })
        t.strictSame(byGit(repo), listed)
        repo.write({
          '.git/index': encodeFile(spliceIndex(index, index, index.paths().slice(0, 3))),
        })
        t.strictSame(byGit(repo), listed)
        t.equal(
          fs.readFileSync(repo.path('.git/index')).readUInt32BE(4),
          version,
          'its version stays',
        )
      },
    )
  }

t.test('indexes with no checksum are still told apart', async (t) => {
  const newer = process.env.HOP_TEST_FSMONITOR_GIT
  const sandbox = new Sandbox(t)
  if (newer) sandbox.env.PATH = `${dirname(newer)}:${sandbox.env.PATH}`
  const repo = sandbox.repo(FILES)
  const [first, second] = ['1', '2'].map((text) => {
    repo.write({ a: text }).git('-c', 'index.skipHash=true', 'add', 'a')
    const listed = byGit(repo)
    // Git before 2.40 writes the checksum all the same.
    const bytes = fs.readFileSync(repo.path('.git/index'))
    repo.write({ '.git/index': bytes.fill(0, bytes.length - 20) })
    t.strictSame(byUs(repo), listed)
    return readIndex(repo.path('.git'))
  })
  t.strictSame(second.pathsDifferingFrom(first), ['a'])
})

t.test('an index that is in use is not read again, however many others are', async (t) => {
  const repo = new Sandbox(t).repo(FILES)
  repo.sh('for n in $(seq 40); do mkdir ../$n; cp .git/index ../$n; done')
  const folders = Array.from({ length: 40 }, (_, n) => repo.path(`../${n + 1}`))
  const indexes = folders.map(readIndex)
  t.equal(indexes[0].count, Object.keys(FILES).length)
  t.ok(folders.every((folder, n) => readIndex(folder) === indexes[n]))
})

t.test('an index that is cut short is refused', async (t) => {
  const repo = new Sandbox(t).repo(FILES)
  const bytes = fs.readFileSync(repo.path('.git/index'))
  for (const length of [0, 11, 40, bytes.length >> 1, bytes.length - 1]) {
    repo.write({ '.git/index': bytes.subarray(0, length) })
    t.throws(() => readIndex(repo.path('.git')), { code: 'index_unreadable' })
  }
})

t.test('paths are found by their ending, wherever else those bytes are', async (t) => {
  const repo = new Sandbox(t).repo({ '.x': '', 'a/.x': '', 'a/.xy': '', 'b.x/c': '', 'z.x': '' })
  t.same(readIndex(repo.path('.git')).pathsEndingIn('.x'), ['.x', 'a/.x', 'z.x'])
})

t.test('a splice keeps the resolve-undo records', async (t) => {
  const repo = new Sandbox(t).repo(FILES)
  const first = readIndex(repo.path('.git'))
  repo.sh(`${ODD}; echo resolved | tee a > conflict; git add a conflict`)
  const records = repo.git('ls-files', '--resolve-undo')
  t.match(records, /conflict/)
  repo.write({ '.git/index': encodeFile(spliceIndex(readIndex(repo.path('.git')), first, ['a'])) })
  t.equal(repo.git('ls-files', '--resolve-undo'), records)
})

t.test('each index in a series differs from every earlier one where Git says so', async (t) => {
  const repo = new Sandbox(t).repo(FILES)
  const ids = ['a', 'a.b'].map((name) => repo.git('rev-parse', `:${name}`))
  const edit = fc.tuple(fc.nat(2), fc.nat(170), fc.constantFrom('0', '100644', '100755'), fc.nat(1))
  const series = []
  for (const edits of fc.sample(fc.array(edit, { maxLength: 12 }), { seed: 1, numRuns: 15 })) {
    const lines = edits.map(([d, n, mode, id]) => `${mode} ${ids[id]}\td${d}/file${n}\n`)
    repo.ok('git', ['update-index', '--index-info'], lines.join(''))
    repo.sh('touch d1/file1; git update-index -q --refresh || true')
    const [index, tree] = [readIndex(repo.path('.git')), repo.git('write-tree')]
    for (const earlier of series.filter((_, at) => at % 4 === 0)) {
      const byDiff = repo.git('diff-tree', '-r', '--name-only', earlier.tree, tree)
      t.equal(index.pathsDifferingFrom(earlier.index).join('\n'), byDiff)
    }
    series.push({ index, tree })
  }
})

t.test('a path that is both a file and a directory is a clash, from either side', async (t) => {
  const sandbox = new Sandbox(t)
  const indexOf = (files, name) => readIndex(sandbox.repo(files, name).path('.git'))
  const [flat, deep] = [indexOf({ a: '', z: '' }, 'flat'), indexOf({ 'a/b/c': '' }, 'deep')]
  const both = spliceIndex(flat, deep, ['a/b/c'])
  t.same(
    ['a', 'a/b/c', 'z'].map((path) => hasClash(both, [path])),
    [true, true, false],
  )
})
