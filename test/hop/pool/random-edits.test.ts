import fs from 'node:fs'
import { dirname } from 'node:path'
import fc from 'fast-check'
import t from '../../support/tap.js'
import { HopProject } from '../../../src/index.js'
import { treeByGit } from '../../support/attempts.js'
import { setUp } from '../../support/landing.js'

const path = fc.array(fc.constantFrom('a', 'b', 'é'), { minLength: 1, maxLength: 3 })
const kind = fc.constantFrom('file', 'script', 'link', 'directory', 'gone')
const edits = fc.array(fc.record({ path, kind, text: fc.constantFrom('', '1\n', '2\n') }))

function apply(ws, { path, kind, text }) {
  for (let depth = 1; depth <= path.length; depth++) {
    const part = ws.path(...path.slice(0, depth))
    const stays =
      depth < path.length && fs.lstatSync(part, { throwIfNoEntry: false })?.isDirectory()
    if (stays) continue
    if (fs.lstatSync(part, { throwIfNoEntry: false })?.isSymbolicLink()) fs.unlinkSync(part)
    fs.rmSync(part, { recursive: true, force: true })
  }
  if (kind === 'gone') return
  const file = ws.path(...path)
  fs.mkdirSync(kind === 'directory' ? file : dirname(file), { recursive: true })
  if (kind === 'link') fs.symlinkSync('..', file)
  else if (kind !== 'directory')
    fs.writeFileSync(file, text, { mode: kind === 'script' ? 0o777 : 0o666 })
}

t.test(
  'after any edits, states match Git, and restored and reused trees match states',
  async (t) => {
    const { repo } = setUp(t)
    const hop = new HopProject({ cwd: repo.root, env: repo.env })
    t.teardown(() => hop.close())
    const { workspace, prompt } = await hop.begin({ prompt: 'p' })
    const [ws, state, earlier] = [repo.cd(workspace), prompt.id, [prompt]]
    const assertHolds = (place, tree) =>
      t.same(
        [treeByGit(place), place.git('write-tree'), place.git('diff', '--name-only')],
        [tree, tree, ''],
      )
    const checkTrees = new Set()

    const rounds = fc.sample(fc.tuple(edits, edits, fc.nat()), { seed: 4, numRuns: 30 })
    for (const [inWorkspace, inCheck, pick] of rounds) {
      for (const edit of inWorkspace) apply(ws, edit)
      const checked = await hop.check({ state, command: ['pwd'] })
      t.equal(checked.state.tree, treeByGit(ws))
      const copy = repo.cd(checked.evidence.output.trim())
      checkTrees.add(copy.root)
      assertHolds(copy, checked.state.tree)
      t.equal(copy.sh('find . -type d -empty'), '')
      for (const edit of inCheck) apply(copy, edit)

      const target = earlier[pick % earlier.length]
      await hop.restore({ checkpoint: target.id })
      assertHolds(ws, target.tree)
      earlier.push(checked.state)
    }
    t.equal(checkTrees.size, 1, 'the one tree was rewritten every time')
  },
)
