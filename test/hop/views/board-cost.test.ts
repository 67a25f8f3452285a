import fs from 'node:fs'
import t from '../../support/tap.js'
import { hopAt, working } from '../../support/hop-sdk.js'
import { LINES, setUp } from '../../support/landing.js'

t.test('a board that is drawn again merges only what changed, and is never stale', async (t) => {
  const { repo: plain } = setUp(t)
  const trace = plain.path('../trace')
  const repo = plain.withEnv({ GIT_TRACE: trace })
  const hop = hopAt(repo)
  const one = await working(repo, 'one', { a: `one\n${LINES}` })
  await working(repo, 'two', { a: `two\n${LINES}` })
  repo.write({ b: 'mine\n' }).commit()
  const draw = async () => {
    fs.writeFileSync(trace, '')
    const [row] = (await hop.board()).attempts
    const merges = fs.readFileSync(trace, 'utf8').match(/merge-tree/g) ?? []
    return { ...row, merges: merges.length, clashes: row.overlaps[0]?.conflicts }
  }
  t.match(await draw(), { merges: 1, clashes: ['a'] })
  one.ws.write({ other: '1\n' })
  t.match(await draw(), { merges: 0, clashes: ['a'], paths: ['a', 'other'] })
  one.ws.write({ a: `${LINES}one\n` })
  t.same((await draw()).clashes, [])

  for (const cleanUp of ['git prune', 'git gc -q --prune=now']) {
    repo.sh(cleanUp)
    const { tree, mergedTree } = await draw()
    t.equal(repo.git('show', `${tree}:other`, `${mergedTree}:b`), '1\nmine', cleanUp)
  }
})
