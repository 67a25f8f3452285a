// The board's short cuts must give what Git's merge of the whole trees gives.
import fc from 'fast-check'
import t from '../../support/tap.js'
import { mergeTrees } from '../../../src/git/diff/merge.js'
import { openObjects } from '../../../src/git/objects/objects.js'
import { editTree } from '../../../src/git/objects/trees.js'
import { footprintOf, forecastMerge } from '../../../src/hop/views/forecast.js'
import { conflictsOfPairs } from '../../../src/hop/views/pair-conflicts.js'
import { projectOf, setUp } from '../../support/landing.js'
import { runs } from '../../support/random-edits.js'

const FILES = ['a', 'b', 'log', 'd/x', 'e/f/y', 'e/f/z']
const PATHS = [...FILES, 'new', 'd/new', 'e/new', 'g/x', 'new/inner']
const textOf = (file: string) => Array.from({ length: 9 }, (_, n) => `${file} ${n}\n`).join('')

const anyEdit = fc.record({
  kind: fc.constantFrom('top', 'top', 'bottom', 'delete', 'move', 'executable', 'link'),
  path: fc.constantFrom(...FILES, ...PATHS),
  to: fc.constantFrom(...PATHS),
  word: fc.constantFrom('one', 'two'),
})

t.test('forecasts agree with Git, whatever two attempts do', async (t) => {
  const files = Object.fromEntries(FILES.map((file) => [file, textOf(file)]))
  const { repo } = setUp(t, { ...files, '.gitattributes': '/log merge=union\n' })
  repo.hop('init')
  const project = await projectOf(repo)
  const { repository } = project
  const base = repo.git('rev-parse', 'HEAD^{tree}')

  async function apply(tree: string, { kind, path, to, word }) {
    const texts = {
      top: `${word}\n${textOf(path)}`,
      bottom: `${textOf(path)}${word}\n`,
      link: word,
    }
    const bytes = Buffer.from(texts[kind] ?? textOf(path))
    const oid = await (await openObjects(repository)).write('blob', bytes)
    const after = { oid, mode: { executable: 0o100755, link: 0o120000 }[kind] ?? 0o100644 }
    const without = await editTree(repository, tree, [{ path, after: undefined }])
    if (kind === 'delete') return without
    return editTree(repository, without, [{ path: kind === 'move' ? to : path, after }])
  }

  const anySides = fc.array(fc.array(anyEdit, { minLength: 1, maxLength: 3 }), {
    minLength: 4,
    maxLength: 4,
  })
  const property = fc.asyncProperty(anySides, async (sides) => {
    const footprints = []
    for (const edits of sides) {
      let tree = base
      for (const edit of edits) tree = await apply(tree, edit)
      footprints.push(await footprintOf(project, base, tree))
    }
    const pairs = footprints.flatMap((one, at) =>
      footprints.slice(at + 1).map((other) => [one, other] as const),
    )
    const found = await conflictsOfPairs(project, pairs)
    for (const [at, [one, other]] of pairs.entries()) {
      const trees = { base, ours: one.tree, theirs: other.tree }
      const byGit = await mergeTrees(repository, trees)
      const isClean = byGit.conflicts.length === 0
      if (isClean !== (found[at].length === 0)) return false
      if (isClean && (await forecastMerge(project, trees)).tree !== byGit.tree) return false
    }
    return true
  })
  await t.resolves(fc.assert(property, runs(10)))
})
