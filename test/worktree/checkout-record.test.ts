import fs from 'node:fs'
import t from '../support/tap.js'
import { repositoryAt } from '../../src/git/repository/discovery.js'
import { loadCheckoutRecord } from '../../src/worktree/status/checkout-record.js'
import { StatCache } from '../../src/worktree/status/stat-cache.js'
import { statPath, matchesStat } from '../../src/worktree/files/read-entry.js'
import { begin, treeByGit } from '../support/attempts.js'
import { setUp } from '../support/landing.js'

const FILES = { a: 'a\n', 'd/e/f': 'f\n', 'd/g': 'g\n', 'h/i': 'i\n', '.gitignore': '*.log\n' }

function newWorkspace(t, files: Record<string, string> = FILES) {
  const { repo } = setUp(t, files)
  repo.sh('ln -s a link; echo kept >h/tracked.log; git add -f .; git commit -qm more')
  const { ws } = begin(repo)
  const location = repositoryAt(ws.root)!
  const name = fs.readdirSync(location.gitDir).find((each) => each.startsWith('hop-checkout-'))
  const record = name && `${location.gitDir}/${name}`
  // Otherwise files that were written in the index's own tick would be read all the same.
  if (record) ws.sh(`sleep 0.05; touch ${record}`)
  return { ws, location, record }
}

t.test("the record proves a new workspace's files without reading them", async (t) => {
  const { ws, location } = newWorkspace(t)
  const statCache = new StatCache()
  loadCheckoutRecord(statCache, location)
  const proven: string[] = []
  statCache.forEach((path, seen) => {
    if (matchesStat(seen, statPath(ws.root, path)!)) proven.push(`${seen.oid} ${path}`)
  })
  const tracked = ws.git('ls-files', '--format=%(objectname) %(path)').split('\n')
  t.same(proven.sort(), tracked.sort())
})

const EDITS = {
  'an edit that keeps the size and the time': 'cp -p a ~/a; echo A >a; touch -r ~/a a',
  'deleted directories': 'rm -r d h',
  'files and directories that trade places': 'rm -r a d; mkdir a; echo >a/b; ln -s h d',
  'a mode, a link and an ignored file': 'chmod +x a; ln -sf d/g link; echo >>h/tracked.log',
}
for (const [name, script] of Object.entries(EDITS)) {
  t.test(`the first checkpoint has ${name}`, async (t) => {
    const { ws } = newWorkspace(t)
    ws.sh(script)
    t.equal(ws.hop('checkpoint').state.tree, treeByGit(ws))
  })
}

t.test('a damaged record is not used', async (t) => {
  for (const damage of [(bytes) => bytes.subarray(0, 100), (bytes) => bytes.fill(1, 52, 72)]) {
    const { ws, record } = newWorkspace(t)
    const damaged = damage(fs.readFileSync(record!))
    fs.rmSync(record!)
    fs.writeFileSync(record!, damaged)
    t.equal(ws.hop('checkpoint').state.tree, ws.git('rev-parse', 'HEAD^{tree}'))
  }
})

t.test('there is none where Git converts files', async (t) => {
  t.equal(newWorkspace(t, { ...FILES, 'd/.gitattributes': 'g eol=crlf\n' }).record, undefined)
})
