// Stored paths that lead out of the tree, and text past its limit.
import fs from 'node:fs'
import t from '../support/tap.js'
import { propose } from '../support/landing.js'
import { withRemote } from '../support/remotes.js'
import { type Place, Sandbox } from '../support/sandbox.js'
import { editLast, forgeRecord, interrupt } from './harness/interrupted.js'
import { unsupported as skip } from './harness/supervise.js'

/** `link` leads to `../outside`. */
const PATHS = [
  '../outside/planted',
  'dir/../../outside/planted',
  '.git/planted',
  '.GIT/planted',
  'link/planted',
]

function withLink(t) {
  const sandbox = new Sandbox(t)
  const repo = sandbox.repo({ a: '1\n', 'dir/b': 'b\n' })
  repo.sh('mkdir ../outside; ln -s ../outside link; git add link; git commit -qm Link')
  return repo
}

function assertNothingPlanted(t, repo: Place, answer) {
  t.equal(repo.sh(`find '${repo.root}/..' -name planted`), '', 'nothing is written')
  t.not(answer.error?.code, 'unexpected', answer.error?.message)
}

for (const path of PATHS) {
  t.test(`'${path}' in a manifest`, async (t) => {
    const repo = withLink(t).write({ victim: 'x' })
    repo.hyperion('checkpoint')
    forgeRecord(repo, 'checkpoints', 'manifest', (json) =>
      json.replace('"victim"', JSON.stringify(path)),
    )
    fs.rmSync(repo.path('.git/hyperion/ledger'), { force: true })
    const answer = repo.json('hyperion', 'rollback')
    t.equal(answer.status, 23)
    assertNothingPlanted(t, repo, answer)
  })

  t.test(`'${path}' in the intent of a rollback`, { skip }, async (t) => {
    const repo = withLink(t).write({ victim: 'x' })
    repo.hyperion('checkpoint')
    repo.sh('rm victim; echo 2 > a')
    await interrupt(repo, 'git-hyperion', 'rollback')
    forgeRecord(repo, 'log', 'record', (json) => json.replaceAll('"victim"', JSON.stringify(path)))
    assertNothingPlanted(t, repo, repo.json('hyperion', 'checkpoint'))
    assertNothingPlanted(t, repo, repo.json('hyperion', 'doctor', '--repair'))
    t.equal(repo.json('hyperion', 'checkpoint').status, 0, 'there is a way out')
  })

  t.test(`'${path}' in the intent of a landing`, { skip }, async (t) => {
    const repo = withLink(t)
    await interrupt(repo, 'git-hop', 'land', propose(repo, 'echo 2 > a; echo x > victim').id)
    editLast(repo.path('.git/hop/hop.db'), 'pending', 'body', (json) =>
      json.replaceAll('"victim"', JSON.stringify(path)),
    )
    assertNothingPlanted(t, repo, repo.json('hop', 'sync'))
  })
}

/** Entries of a tree, given a tree that holds `planted` and a link to the outside. */
const TREES = {
  '..': (inner) => [`040000 tree ${inner}\t..`],
  '.git': (inner) => [`040000 tree ${inner}\t.git`],
  '.hop': (inner) => [`040000 tree ${inner}\t.hop`],
  'one name for a link and a directory': (inner, link) => [
    `120000 blob ${link}\tlink`,
    `040000 tree ${inner}\tlink`,
  ],
}

for (const [name, entries] of Object.entries(TREES)) {
  t.test(`a pulled tree with ${name}`, async (t) => {
    const { repo, remote } = withRemote(t)
    repo.sh('mkdir ../outside')
    repo.hop('init')
    const blob = (text: string) => remote.ok('git', ['hash-object', '-w', '--stdin'], text)
    const tree = (lines: string[]) => remote.ok('git', ['mktree'], `${lines.join('\n')}\n`)
    const inner = tree([`100644 blob ${blob('x')}\tplanted`])
    const top = tree([remote.git('ls-tree', 'main'), ...entries(inner, blob('../outside'))])
    remote.git(
      'update-ref',
      'refs/heads/main',
      remote.git('commit-tree', '-p', 'main', '-m', 'x', top),
    )
    const before = [repo.picture(), repo.git('rev-parse', 'HEAD')]
    const answer = repo.json('hop', 'pull')
    t.notOk(answer.ok)
    assertNothingPlanted(t, repo, answer)
    t.same([repo.picture(), repo.git('rev-parse', 'HEAD')], before)
    t.equal(repo.hop('sync').status, 'current', 'nothing was accepted')
  })
}

t.test('text past its limit is refused at once, and nothing is stored', async (t) => {
  const repo = new Sandbox(t).repo({ a: '1\n' })
  const endless = (command: string) => repo.run('sh', ['-c', `yes | git ${command}`])
  t.equal(endless('hop begin --stdin').status, 2, 'a prompt')
  t.equal(repo.json('hyperion', 'checkpoint', '-m', 'x'.repeat(4097)).status, 2, 'a label')
  const workspace = repo.cd(repo.hop('begin', 'a prompt').workspace).write({ a: '2\n' })
  const states = repo.git('for-each-ref', 'refs/hop')
  t.equal(
    workspace.json('hop', 'propose', '--summary', 'x'.repeat(2 ** 14 + 1)).status,
    2,
    'a summary',
  )
  t.equal(
    workspace.run('sh', ['-c', 'yes | git hop complete --summary x --stdin']).status,
    2,
    'an answer',
  )
  t.match(endless('hyperion hook --agent claude').stdout, /longer than/, "a hook's payload")
  t.equal(repo.git('for-each-ref', 'refs/hop'), states)
  const { evidence } = workspace.hop(
    'check',
    '--',
    'sh',
    '-c',
    'echo start; yes | head -c 5000000; echo end',
  )
  t.match(evidence.output, /^start\n.*left out.*end\n$/s, "a check's output keeps both ends")
  t.ok(evidence.output.length < 66_000)
})
