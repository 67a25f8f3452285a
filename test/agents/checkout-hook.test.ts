import fs from 'node:fs'
import { join } from 'node:path'
import t from '../support/tap.js'
import { Sandbox } from '../support/sandbox.js'

const HOOK = '.git/hooks/post-checkout'
const hooks = (repo, action) => repo.hop('hooks', action).hooks[0]

/** A repository with Hop set up as far as the hook can see. */
function newRepo(t, files = {}) {
  const repo = new Sandbox(t).repo({ 'a.txt': 'a', ...files })
  fs.mkdirSync(repo.path('.git/hop'))
  return repo
}

/** Switches branch with a recorder in place of git-hop, and returns the calls. */
function checkOut(repo) {
  const spy = repo.cd(join(repo.env.HOME, 'spy'))
  spy.write({ 'git-hop': '#!/bin/sh\necho "$@" >> "$HOME/spy/calls"; exit 9\n', calls: '' })
  fs.chmodSync(spy.path('git-hop'), 0o755)
  const ran = repo
    .withEnv({ PATH: `${spy.root}:${repo.env.PATH}` })
    .run('git', ['checkout', '-qB', 'b'])
  return { ...ran, calls: spy.read('calls') }
}

const CALLED = /^post-checkout \w{40} \w{40} 1\n$/

t.test('installs once, never fails a checkout, and leaves no trace', async (t) => {
  const repo = newRepo(t)
  const before = repo.cd('.git').picture()
  t.match(hooks(repo, 'install'), { state: 'installed', changed: true })
  t.match(hooks(repo, 'install'), { state: 'installed', changed: false })
  t.match(hooks(repo, 'uninstall'), { state: 'absent', changed: true })
  t.same(repo.cd('.git').picture(), before)
  hooks(repo, 'install')
  t.match(checkOut(repo), { status: 0, calls: CALLED })
  fs.rmdirSync(repo.path('.git/hop'))
  t.equal(checkOut(repo).calls, '')
})

const REPORT = 'echo "$(basename "$0") $# $(cat "$(dirname "$0")/part") $(cat)"; exit 7'
const THEIRS = {
  'a shell script': `printf '#!/bin/bash -eu\\n# caf\\351\\n%s' "$REPORT" > post-checkout; chmod 750 post-checkout`,
  'a script with no first line': 'echo "$REPORT" > post-checkout; chmod +x post-checkout',
  'a symlink to a dispatcher': `printf '#!/bin/sh\\n%s' "$REPORT" > all; chmod +x all; ln -s all post-checkout`,
  'a Perl script': `printf '#!/usr/bin/perl\\nexec "sh", "-c", $ENV{REPORT}, $0, @ARGV' > post-checkout; chmod +x post-checkout`,
}
for (const [kind, create] of Object.entries(THEIRS)) {
  t.test(`${kind} keeps its name, neighbours, arguments, input and status`, async (t) => {
    const repo = newRepo(t).withEnv({ REPORT })
    repo.cd('.git/hooks').write({ part: 'found' }).sh(create)
    const before = repo.cd('.git').picture()
    hooks(repo, 'install')
    hooks(repo, 'install')
    const ran = repo.run(repo.path(HOOK), ['a', 'a', '0'], 'input')
    t.match(ran, { status: 7, stdout: 'post-checkout 3 found input\n' })
    hooks(repo, 'uninstall')
    t.same(repo.cd('.git').picture(), before)
    hooks(repo, 'install')
    t.match(checkOut(repo), { stderr: 'post-checkout 3 found', calls: CALLED })
  })
}

t.test('a hook that is switched off stays off', async (t) => {
  const repo = newRepo(t).write({ [HOOK]: '#!/bin/sh\nexit 1\n' })
  hooks(repo, 'install')
  t.match(checkOut(repo), { status: 0, calls: CALLED })
})

t.test('lines added later survive; a block with no end is refused', async (t) => {
  const repo = newRepo(t)
  hooks(repo, 'install')
  const extended = `${repo.read(HOOK)}echo mine\n`
  const damaged = extended.replace('# <<< git hop\n', '')
  repo.write({ [HOOK]: damaged })
  for (const action of ['install', 'uninstall'])
    t.equal(repo.json('hop', 'hooks', action).status, 23)
  t.equal(repo.read(HOOK), damaged)
  hooks(repo.write({ [HOOK]: extended }), 'uninstall')
  t.equal(repo.read(HOOK), '#!/bin/sh\necho mine\n')
})

t.test('follows a relative and a global core.hooksPath, changing no config', async (t) => {
  const repo = newRepo(t, { 'hooks/pre-push': '#!/bin/sh\n', 'src/b.txt': 'b' })
  repo.git('config', '--global', 'core.hooksPath', '~/hooks')
  t.match(hooks(repo, 'install'), {
    file: join(repo.env.HOME, 'hooks/post-checkout'),
    shared: true,
  })
  t.match(checkOut(repo).calls, CALLED)
  repo.git('config', 'core.hooksPath', 'hooks')
  const config = repo.git('config', '--list')
  t.match(hooks(repo.cd('src'), 'install'), {
    file: repo.path('hooks/post-checkout'),
    shared: false,
  })
  t.match(checkOut(repo).calls, CALLED)
  t.same([repo.git('status', '--porcelain'), repo.git('config', '--list')], ['', config])
  repo.git('config', 'core.hooksPath', '/dev/null')
  t.match(repo.json('hop', 'hooks', 'install'), { status: 1, error: { code: 'hooks_disabled' } })
})

t.test("a bare repository's linked worktree", async (t) => {
  const repo = newRepo(t)
  repo.sh(
    'git clone -q --bare . ../bare; git -C ../bare worktree add -q ../linked; mkdir ../linked/.hop',
  )
  t.equal(hooks(repo.cd('../linked'), 'install').file, repo.path('../bare/hooks/post-checkout'))
  t.match(checkOut(repo.cd('../linked')).calls, CALLED)
})

const OWNED = {
  husky: [{ '.husky/pre-commit': 'true' }, '.husky/_', '.husky/post-checkout'],
  lefthook: [{ 'lefthook.yml': '' }, '.git/hooks', 'lefthook-local.yml'],
  'the repository': [{ 'hooks/post-checkout': '#!/bin/sh\n' }, 'hooks', 'hooks/post-checkout'],
}
for (const [owner, [files, hooksPath, file]] of Object.entries(OWNED)) {
  t.test(`a hook that ${owner} owns is not edited, and the lines to add are given`, async (t) => {
    const repo = newRepo(t, files)
    repo.git('config', 'core.hooksPath', hooksPath)
    const before = [repo.picture(), repo.cd('.git/hooks').picture()]
    const [request, , ...lines] = repo.git('hop', 'hooks', 'install').split('\n')
    t.match(request, `${owner} owns this hook, so add this to ${repo.path(file)}`)
    t.same([repo.picture(), repo.cd('.git/hooks').picture()], before)
    fs.appendFileSync(repo.path(file), `${lines.join('\n')}\n`)
    t.equal(hooks(repo, 'status').state, 'installed')
    t.match(repo.git('hop', 'hooks', 'uninstall'), 'remove this from')
  })
}
