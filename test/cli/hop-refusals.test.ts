// Where a command of `git hop` cannot work, it gives one clear error and writes nothing.
import t from '../support/tap.js'
import { repositoryCommands } from '../support/hop-commands.js'
import { propose } from '../support/landing.js'
import { withRemote } from '../support/remotes.js'
import { Sandbox } from '../support/sandbox.js'

/** A well-formed call of each. `ID` is where it takes a state. */
const CALLS = `init, begin hello, prompt --from ID hello, checkpoint ID, restore ID, refresh ID,
  check ID -- true, propose --summary S ID, land ID, accept ID, complete --summary S ID, cancel ID,
  status, sync, sync-git, capture, undo ID, push, pull, branch topic ID, run hello -- true,
  compare ID, board, history ID, graph, state ID, diff ID, why a, report, export, env ID, gc,
  doctor --repair, hooks install, server status, approve ID, path ID, uninstall`
  .split(/,\s+/)
  .map((call) => call.split(' '))

const SETS_UP = ['init', 'begin', 'run', 'hooks', 'server', 'uninstall']

function assertAllRefuse(t, place, calls: string[][], message: RegExp, id = 'A_0000') {
  // SQLite's side files come and go with its readers.
  const disk = () =>
    place.sh("find . -path '*/hop.db-*' -o -type d -print -o -printf '%p %s %T@\\n' | sort")
  const before = disk()
  for (const call of calls) {
    const ran = place.run('git', ['hop', ...call.map((word) => (word === 'ID' ? id : word))])
    const said = /^error: (.*)\nhint: .+\n$/.exec(ran.stderr)?.[1] ?? `unclear: ${ran.stderr}`
    t.match({ ...ran, said }, { status: 1, stdout: /^$/, said: message }, call.join(' '))
  }
  t.equal(disk(), before, 'nothing is written')
}

t.test('every command is tried', async (t) => {
  t.same(CALLS.map(([name]) => name).sort(), await repositoryCommands())
})

t.test('outside a repository', async (t) => {
  const sandbox = new Sandbox(t, { server: true })
  assertAllRefuse(t, sandbox.at(sandbox.dir), CALLS, /^'.*' is not in a Git working tree$/)
})

t.test('before Hop is set up', async (t) => {
  const repo = new Sandbox(t, { server: true }).repo({ a: 'a' })
  const calls = CALLS.filter(([name]) => !SETS_UP.includes(name))
  assertAllRefuse(t, repo, calls, /^Hop is not set up/)
})

t.test('with an unknown id, even in a workspace', async (t) => {
  const { repo } = withRemote(t)
  const { workspace } = propose(repo, 'echo > new')
  const calls = CALLS.filter((call) => call.includes('ID'))
  assertAllRefuse(t, repo, calls, /^there is no .*'A_0000'/)
  assertAllRefuse(t, workspace, calls, /^there is no .*'R_'' OR 1'/, "R_'' OR 1")
})
