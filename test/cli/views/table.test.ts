import t from '../../support/tap.js'
import { table } from '../../../src/cli/table.js'
import { setUp } from '../../support/landing.js'

t.test('columns are as wide as a terminal draws them', async (t) => {
  const family = '👨\u200d👩\u200d👧'
  const cells = ['abcde', '日本', family, 'e\u0301', '\x1b[32m✓\x1b[39m']
  t.same(table(cells.map((cell) => [cell, '', '|'])), [
    'abcde  |',
    '日本   |',
    `${family}     |`,
    'e\u0301      |',
    '\x1b[32m✓\x1b[39m      |',
  ])
})

t.test('a command aligns wide file names', async (t) => {
  const { repo } = setUp(t)
  const workspace = repo.cd(repo.hop('begin', 'edit').workspace)
  workspace.write({ 'abcde.txt': 'a\n', '日本.txt': 'a\n', '🚀.txt': 'a\n' })
  t.match(
    workspace.git('hop', 'diff', '--stat'),
    'A  abcde.txt  +1\nA  日本.txt   +1\nA  🚀.txt     +1',
  )
})
