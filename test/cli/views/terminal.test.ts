import { stripVTControlCharacters } from 'node:util'
import t from '../../support/tap.js'
import { setUp } from '../../support/landing.js'
import { onTerminal } from '../../support/terminal.js'

t.test("no control character of a user's reaches the terminal", async (t) => {
  const { repo } = setUp(t)
  const odd = 'x\x1b]0;title\x07\u009b\u202e"]-->%%{y}'
  const begun = repo.hop('begin', '--agent', 'a\u202eb', odd)
  const workspace = repo.cd(begun.workspace).write({ [odd]: odd, b: odd })
  workspace.json('hop', 'check', '--', 'sh', '-c', 'cat b; false', odd)
  workspace.hop('land', '--summary', odd)
  workspace.write({ [odd]: `${odd}${odd}`, b: `${odd}${odd}` })
  const place = workspace.withEnv({ GIT_PAGER: 'cat' })

  const views = [
    'history --all',
    'graph',
    'graph --mermaid',
    'state',
    'board',
    'compare',
    'why b:1',
    'diff',
    'diff --stat',
    'export',
    'run ask -- cat b',
  ]
  for (const view of views) {
    /* eslint-disable no-control-regex */
    const shown = onTerminal(place, `git hop ${view}`).replace(/\x1b\[[\d;?]*[a-zA-Z]/g, '')
    t.match(shown, 'title', view)
    t.notMatch(shown, /[\x1b\x07\u009b\u202e]/, view)
  }
  t.notMatch(
    repo.git('hop', 'graph', '--mermaid'),
    /%%|"\]-->/,
    'nor does Mermaid syntax reach a chart',
  )
  t.equal(JSON.parse(repo.git('hop', 'export')).states[1].prompt, odd, 'export loses nothing')

  const coloured = onTerminal(place, 'git hop diff --stat')
  t.match(coloured, '\x1b[32m+')
  t.equal(
    onTerminal(place.withEnv({ NO_COLOR: '1' }), 'git hop diff --stat'),
    stripVTControlCharacters(coloured),
  )
})
