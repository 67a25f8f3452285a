import t from '../../support/tap.js'
import { propose, setUp } from '../../support/landing.js'

t.test("a landing or an undo says when the user's checkout needs an install", async (t) => {
  const { repo } = setUp(t, {
    '.gitignore': 'node_modules\n',
    'web/package.json': '{}',
    'web/yarn.lock': '1',
  })
  repo.write({ 'web/node_modules/.yarn-integrity': '1' })
  const notesOn = (script) => repo.hop('land', propose(repo, script).id).notes
  t.equal(notesOn(`echo '{"scripts":{}}' >web/package.json`), undefined)
  const note =
    "'web/node_modules' in your checkout needs an install: run 'cd web && yarn install' there"
  t.same(notesOn('echo 2 >web/yarn.lock'), [note])
  t.same(repo.hop('undo').notes, [note])
})
