import t from '../support/tap.js'
import { fileChanges, filePatches } from '../../src/git/diff/patches.js'
import { openRepository } from '../../src/git/repository/repository.js'
import { LINES, setUp } from '../support/landing.js'

t.test('one process tells apart the files of many pairs, whatever they hold', async (t) => {
  const { repo } = setUp(t, { moved: LINES, link: 'a file\n', mode: 'x\n', gone: 'bye\n' })
  const tree = () => repo.git('rev-parse', 'HEAD^{tree}')
  const first = tree()
  repo.sh('git mv moved there; rm link gone; ln -s mode link; chmod +x mode')
  const decoy = `${first} ${first}\ndiff --git a/x b/x\n:100644 no end`
  repo.write({ ':odd\n\tné': decoy, binary: '\0\x01' }).commit()
  const repository = openRepository({ cwd: repo.root, env: repo.env })
  const pairs = [
    [first, first],
    [first, tree()],
    [tree(), tree()],
    [first, tree()],
    [first, first],
  ] as const

  const expected = [
    { path: ':odd\n\tné', status: 'added', added: 3, removed: 0 },
    { path: 'binary', status: 'added', added: null, removed: null },
    { path: 'gone', status: 'deleted', added: 0, removed: 1 },
    { path: 'link', status: 'modified', added: 1, removed: 1 },
    { path: 'mode', status: 'modified', added: 0, removed: 0 },
    { path: 'there', from: 'moved', status: 'renamed', added: 0, removed: 0 },
  ]
  t.strictSame(await fileChanges(repository, pairs), [[], expected, [], expected, []])
  const patches = await filePatches(repository, pairs)
  t.same(
    patches.map(({ length }) => length),
    [0, 6, 0, 6, 0],
  )
  t.equal(patches[1].join(''), `${repo.git('-c', 'core.quotePath=off', 'diff', 'HEAD~', 'HEAD')}\n`)
  t.match(patches[3][3], /-a file[^]*\+mode/, 'a change of type is one file')
  await t.rejects(fileChanges(repository, [[first, '1'.repeat(40)]]), /cannot compare|failed/)
})
