import t from '../../support/tap.js'
import { TOKEN } from '../../support/attempts.js'
import {
  assertRefused,
  assertSettled,
  landed,
  propose,
  setUp,
  snapshot,
} from '../../support/landing.js'

const hook = (repo, path, script) =>
  repo.write({ [path]: `#!/bin/sh\n${script}\n` }).sh(`chmod +x ${path}`)

t.test('each passes alone, but the merged tree fails; it can be landed again', async (t) => {
  const { repo } = setUp(t, { lib: 'old() { :; }\n', 'use.1': 'old\n' })
  repo.git('config', 'hop.check', '. ./lib; for user in use.*; do . ./$user || exit; done')
  const caller = propose(repo, 'echo old > use.2')
  caller.workspace.hop('check')
  const rename = landed(repo, 'sed -i s/old/new/ lib use.1')
  const before = snapshot(repo)
  const failed = repo.json('hop', 'land', caller.id)
  t.match(failed, { status: 22, data: { evidence: { exitCode: 127, output: /old: .*not found/ } } })
  t.same(snapshot(repo), before)
  repo.hop('undo', rename.id)
  repo.hop('land', caller.id)
  assertSettled(t, repo)
})

t.test('passing evidence for the same tree and command is reused, unless --recheck', async (t) => {
  const { repo, sandbox } = setUp(t)
  const check = ['--', 'sh', '-c', `pwd >> ${sandbox.dir}/runs`]
  const first = propose(repo, 'echo 1 > b')
  first.workspace.hop('check', ...check)
  t.match(repo.run('git', ['hop', 'land', first.id, ...check]), {
    status: 0,
    stderr: /has already passed/,
  })
  const second = propose(repo, 'echo 2 > b')
  second.workspace.hop('check', ...check)
  t.equal(repo.hop('land', second.id, '--recheck', ...check).evidenceReused, false)
  t.same(repo.read('../runs').match(/\.hop\/\w+/g), [
    '.hop/checks',
    '.hop/checks',
    '.hop/integration',
  ])
})

t.test('commit hooks see the change staged, and gate it', async (t) => {
  const { repo } = setUp(t)
  hook(
    repo,
    '.git/hooks/pre-commit',
    'git diff --cached | grep "^+bad" && exit 3; echo "$PWD $(git diff --cached --name-only)" > $HOME/seen',
  )
  hook(repo, '.git/hooks/commit-msg', 'grep -q ^WIP "$1" && exit 1; echo "Change-Id: 7" >> "$1"')
  const bad = propose(repo, 'echo bad > b')
  const failed = repo.json('hop', 'land', bad.id)
  assertRefused(t, failed, 'hook_failed', 22)
  t.match(failed.data, { hook: 'pre-commit', exitCode: 3, output: '+bad' })
  assertRefused(
    t,
    repo.json('hop', 'land', propose(repo, 'echo 1 > c', 'WIP').id),
    'hook_failed',
    22,
  )
  landed(repo, 'echo good > c')
  t.match(repo.read('../home/seen'), /\.hop\/integration\/\S+ c\n$/)
  t.match(repo.git('log', '-1', '--format=%B'), /Hop-State: A_\w+\nChange-Id: 7/)
  repo.hop('land', bad.id, '--no-verify')
  assertSettled(t, repo)
})

t.test('a relative or a global core.hooksPath is honoured, and left as it is', async (t) => {
  const { repo } = setUp(t)
  hook(repo, 'hooks/pre-commit', 'echo relative; exit 1')
  hook(repo, '../home/hooks/pre-commit', 'echo global; exit 1')
  repo.commit()
  const { id } = propose(repo, 'echo x > b')
  repo.git('config', '--global', 'core.hooksPath', '~/hooks')
  t.equal(repo.json('hop', 'land', id).data.output, 'global')
  repo.git('config', 'core.hooksPath', 'hooks')
  const config = repo.read('.git/config')
  t.equal(repo.json('hop', 'land', id).data.output, 'relative')
  t.equal(repo.read('.git/config'), config)
})

t.test('the accepted commit is signed; private states are not, and never ask', async (t) => {
  const { repo } = setUp(t)
  hook(
    repo,
    '../signer',
    'cat > /dev/null; test -e $HOME/unlocked || exit 1; echo "\n[GNUPG:] SIG_CREATED " >&2; echo signature',
  )
  repo.git('config', 'gpg.program', repo.path('../signer'))
  repo.git('config', 'commit.gpgSign', 'true')
  const { id } = propose(repo, 'echo x > b')
  t.match(repo.json('hop', 'land', id), { status: 1, error: { message: /failed to sign/ } })
  assertSettled(t, repo)
  repo.write({ '../home/unlocked': '' }).hop('land', id)
  t.match(repo.git('cat-file', 'commit', 'HEAD'), /^gpgsig signature/m)
  t.notMatch(repo.git('cat-file', 'commit', `refs/hop/states/${id}`), /gpgsig/)
})

t.test("a repository that a hook makes is not the user's", async (t) => {
  const { repo } = setUp(t)
  const tests = 'cd "$(mktemp -d -p "$HOME")"; git init -q; git config user.name Fixture'
  hook(repo, '.git/hooks/pre-commit', `${tests}; touch f; git add f; git commit -qnm f; git tag v1`)
  const config = repo.read('.git/config')
  const { status } = repo.json('hop', 'land', propose(repo, 'echo x > b').id)
  t.same([status, repo.read('.git/config'), repo.git('tag')], [0, config, ''])
})

t.test('hooks that only the root has gate a landing too, and a failure is evidence', async (t) => {
  const { repo } = setUp(t)
  const { id } = propose(repo, 'echo x > b')
  for (const folder of ['.git/hooks', '../hooks', 'untracked']) {
    repo.git('config', 'core.hooksPath', folder)
    hook(repo, `${folder}/pre-commit`, `printf '\\033[31m%s' ${TOKEN}; exit 3`)
    const evidence = { stateId: id, command: ['pre-commit'], exitCode: 3, output: '[REDACTED]' }
    t.match(repo.json('hop', 'land', id), { status: 22, data: { evidence } }, folder)
  }
})

t.test('a check that mends its copy is told of, and never reused', async (t) => {
  const { workspace } = propose(setUp(t).repo, 'echo x > b')
  const check = ['--', 'sh', '-c', 'echo tidy > b']
  t.match(workspace.hop('check', ...check).notes, [/changed its copy of 'b'/])
  t.match(workspace.hop('land', ...check), { evidenceReused: false, notes: [/'b'/] })
})
