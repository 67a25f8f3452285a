import fs from 'node:fs'
import fc from 'fast-check'
import t from '../support/tap.js'
import { compareMerge } from '../../scripts/merge-oracle.js'
import { mergeInProcess } from '../../src/git/diff/merge-in-process.js'
import { CONFLICT_MARKER, mergeTrees } from '../../src/git/diff/merge.js'
import { openRepository } from '../../src/git/repository/repository.js'
import { Sandbox } from '../support/sandbox.js'

const lines = (name) => Array.from({ length: 12 }, (_, n) => `${name} line ${n}\n`).join('')
const FILES = ['a', 'b', 'd/c', 'd/e', 'f/g']
const NEW_NAMES = ['n', 'd/n', 'h/n', 'b/n', 'f']

function setUp(t, files = Object.fromEntries(FILES.map((name) => [name, lines(name)]))) {
  const repo = new Sandbox(t).repo(files)
  const repository = openRepository({ cwd: repo.root, env: repo.env })
  const base = repo.git('rev-parse', 'HEAD')
  const side = (script) =>
    repo.sh(`git checkout -qf --detach ${base}; git clean -qfd; ${script}
      git add -A; git commit -q --allow-empty -m side; git rev-parse HEAD`)
  const sides = (ours, theirs) => {
    const trees = [base, side(ours), side(theirs)].map((c) => repo.git('rev-parse', `${c}^{tree}`))
    return { base: trees[0], ours: trees[1], theirs: trees[2] }
  }
  return { repo, repository, base, side, sides }
}

t.test('random merges give the tree or the conflicts that git merge gives', async (t) => {
  const { repository, base, side } = setUp(t)
  const file = fc.constantFrom(...FILES)
  const fresh = fc.constantFrom(...NEW_NAMES)
  const word = fc.constantFrom('x', 'y')
  const edit = fc.tuple(file, fc.integer({ min: 1, max: 12 }), word)
  const step = fc.oneof(
    { weight: 4, arbitrary: edit.map(([f, n, w]) => `sed -i '${n}s/$/${w}/' ${f}`) },
    file.map((f) => `rm ${f}`),
    file.map((f) => `chmod +x ${f}`),
    file.map((f) => `ln -sfn elsewhere ${f}`),
    fc.tuple(file, fresh).map(([f, n]) => `mkdir -p $(dirname ${n}) && mv ${f} ${n}`),
    fc.tuple(fresh, word).map(([n, w]) => `mkdir -p $(dirname ${n}) && echo ${w} > ${n}`),
    fc.constantFrom('mv d moved', 'rm b && mkdir b && echo in > b/n', 'rm -r f && echo f > f'),
  )
  const script = fc
    .array(step, { minLength: 1, maxLength: 3 })
    .map((steps) => steps.map((each) => `{ ${each}; } 2>/dev/null || true;`).join(''))
  let [clean, conflicts, overruled] = [0, 0, 0]
  for (const [ours, theirs] of fc.sample(fc.tuple(script, script), { seed: 7, numRuns: 60 })) {
    const result = await compareMerge(repository, [base, side(ours), side(theirs)])
    t.same(result.byHop, result.byGit, `${ours} against ${theirs}`)
    if (result.overruled) overruled++
    if ('tree' in result.byGit) clean++
    else conflicts++
  }
  t.ok(clean >= 10 && conflicts >= 10, `both outcomes are met: ${clean} and ${conflicts}`)
  t.ok(overruled <= 6, `libgit2 alone is nearly always right: overruled ${overruled} times`)
})

t.test('libgit2 follows a rename, and keeps names that are not UTF-8', async (t) => {
  const { repo, repository, sides } = setUp(t)
  const trees = sides(`mv a $'\\xff.txt';`, `sed -i '1s/$/!/' a; echo new > $'d/\\xfe';`)
  const tree = await mergeInProcess(repository, trees)
  t.equal(tree, (await mergeTrees(repository, trees)).tree)
  t.match(repo.sh(`git show ${tree}:$'\\xff.txt'`), /^a line 0!/)
})

t.test('conflicts are listed by kind, with and without markers', async (t) => {
  const { repo, repository, sides } = setUp(t)
  const trees = sides('echo 1 > a; rm b; mv d moved;', 'echo 2 > a; echo 2 >> b; echo n > d/n;')
  const { tree, conflicts } = await mergeTrees(repository, trees, ['accepted', 'proposal'])
  t.same(
    conflicts.map(({ path, kind, stages }) => [path, kind, stages.map(({ number }) => number)]),
    [
      ['a', 'contents', [1, 2, 3]],
      ['b', 'modify/delete', [1, 3]],
      ['moved/n', 'directory rename suggested', [3]],
    ],
  )
  const text = repo.git('show', `${tree}:a`)
  t.match(text, CONFLICT_MARKER)
  t.match(text, /accepted.*\n1\n=======\n2\n.*proposal/)
  t.equal(await mergeInProcess(repository, trees), undefined)
  t.ok(fs.existsSync(repo.path('d/n')), 'the working tree is not involved')
})
