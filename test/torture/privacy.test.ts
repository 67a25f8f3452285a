import fs from 'node:fs'
import { dirname, join } from 'node:path'
import t from '../support/tap.js'
import { TOKEN, withRemote } from '../support/remotes.js'
import { Sandbox } from '../support/sandbox.js'
import { nobodyCannotRun, PlaceOfNobody } from './harness/nobody.js'
import { withDatabase } from './harness/interrupted.js'

t.test(
  'another user reaches neither the socket nor the state',
  { skip: nobodyCannotRun },
  async (t) => {
    const sandbox = new Sandbox(t, { server: true })
    const repo = sandbox.repo({ a: 'a\n' })
    // Only our own permissions are to stand in the way.
    repo.sh(`umask 0; chmod 755 .. ../run; git hyperion checkpoint; git hop begin 'a prompt'`)
    const { socket } = repo.hop('server', 'status')
    const other = new PlaceOfNobody(repo.root, repo.env)
    t.equal(other.ok('cat', ['a']), 'a', 'the tree itself is readable')
    for (const folder of ['.git/hop', '.hyperion', '.git/hyperion', dirname(socket)]) {
      t.match(other.run('ls', [folder]).stderr, /Permission denied/, folder)
    }
    for (const file of ['.git/hop/hop.db', '.git/hyperion/store.db']) {
      t.match(other.run('cat', [file]).stderr, /Permission denied/, file)
    }
    const knock = `net.connect('${socket}').on('error', ({ code }) => console.log(code)).end()`
    t.equal(other.ok(process.execPath, ['-e', knock]), 'EACCES')
  },
)

t.test('no server listens in a folder that others can enter', async (t) => {
  const sandbox = new Sandbox(t, { server: true })
  const repo = sandbox.repo({ a: 'a\n' })
  const folder = join(sandbox.dir, 'run', `git-hop-${process.getuid()}`)
  repo.sh(`mkdir -m 755 '${folder}'`)
  t.ok(repo.hyperion('checkpoint').checkpointId)
  t.same(fs.readdirSync(folder), [])
})

t.test('a credential in any text is stored, shown and pushed nowhere', async (t) => {
  const { sandbox, repo: plain, remote } = withRemote(t)
  const repo = plain.withEnv({ HOP_SERVER: '', GITHUB_TOKEN: TOKEN })
  const text = `a singular phrase, with ${TOKEN}`
  const summary = `Use ${TOKEN}`
  const { workspace: path } = repo.hop('begin', '--agent', TOKEN, '--session', TOKEN, text)
  // An open connection keeps each WAL, with every page that was ever written to it.
  withDatabase(repo.path('.git/hop/hop.db'), (database) => {
    database.exec('BEGIN; SELECT count(*) FROM states')
    const workspace = repo.cd(path).write({ b: 'changed\n' })
    workspace.hop('prompt', text)
    workspace.json('hop', 'check', '--', 'sh', '-c', `echo '${text}'; env >&2; exit 1`)
    workspace.hop('land', '--summary', summary, '--', 'echo', text)
    workspace.ok('git', ['hop', 'complete', '--summary', summary, '--stdin'], text)
    repo.hop('undo')
    repo.hyperion('checkpoint', '-m', text)
    repo.hyperion('run', '--', 'echo', TOKEN)
    const payload = {
      hook_event_name: 'UserPromptSubmit',
      session_id: TOKEN,
      prompt: text,
      cwd: repo.root,
    }
    repo.ok('git', ['hyperion', 'hook', '--agent', 'claude'], JSON.stringify(payload))
    t.match(repo.git('hyperion', 'list'), /singular[^]*singular/, 'both checkpoints were taken')
    t.notMatch(JSON.stringify(repo.hyperion('list')), TOKEN, 'no search can see into that store')
    repo.sh(`git hop report > ../report.html; git hop export > ../export; git push -q --mirror`)

    const holding = (words: string) => repo.run('grep', ['-rlaF', words, sandbox.dir]).stdout
    t.equal(holding(TOKEN), '', 'no file holds the credential')
    t.match(holding('a singular phrase'), /hop\.db-wal/, 'the search does see the WAL')
    t.match(holding('a singular phrase'), /report\.html/, 'and the report')
  })
  for (const place of [repo, remote]) {
    const objects = place.git('cat-file', '--batch-all-objects', '--batch')
    t.match(objects, 'Use [REDACTED]')
    t.notOk(objects.includes(TOKEN) || objects.includes('a singular phrase'), place.root)
  }
})
