import fs from 'node:fs'
import t from '../../support/tap.js'
import { hopAt, working } from '../../support/hop-sdk.js'
import { LINES, setUp } from '../../support/landing.js'
import { Sandbox } from '../../support/sandbox.js'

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

t.test('one process merges all the pairs that share a file, and stores no result', async (t) => {
  const repo = new Sandbox(t).repo({ a: LINES }, 'odd: "name"')
  const trace = repo.path('../trace')
  for (const [at, line] of [5, 10, 5, 15].entries())
    await working(repo, `task-${at}`, { a: LINES.replace(`line ${line}\n`, `by ${at}\n`) })
  const { attempts } = await hopAt(repo.withEnv({ GIT_TRACE: trace })).board()
  t.same(
    attempts.map(({ overlaps }) => overlaps.map(({ conflicts }) => conflicts.join())),
    [
      ['', 'a', ''],
      ['', '', ''],
      ['a', '', ''],
      ['', '', ''],
    ],
  )
  t.equal(fs.readFileSync(trace, 'utf8').match(/merge-tree/g).length, 1)
  t.notMatch(repo.git('cat-file', '--batch', '--batch-all-objects'), '<<<<<<<')
})
