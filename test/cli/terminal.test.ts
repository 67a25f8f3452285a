import t from '../support/tap.js'
import { Sandbox } from '../support/sandbox.js'
import { onTerminal, screenOf } from '../support/terminal.js'

for (const server of [false, true]) {
  t.test(
    `long output goes through Git's pager, ${server ? 'with' : 'without'} the server`,
    async (t) => {
      const repo = new Sandbox(t, { server }).repo({ 'a.txt': 'a\n' }).withEnv({ NO_COLOR: '1' })
      repo.git('config', 'core.pager', 'sed "s/^/$LESS: /"')
      repo.hyperion('checkpoint')
      repo.write({ 'a.txt': 'b\n' })
      const shown = (command) => screenOf(onTerminal(repo, command))
      t.ok(shown('git hyperion diff').includes('FRX: +b'))
      for (const unpaged of [
        'git hyperion diff | cat',
        'git --no-pager hyperion diff',
        'git -c pager.hyperion=false hyperion diff',
        'git -c core.pager=no-such-pager hyperion diff',
      ]) {
        t.ok(shown(unpaged).includes('+b'), unpaged)
      }
      t.match(
        onTerminal(repo, 'git -c core.pager=true hyperion diff; echo "status $?"'),
        /^status 0/,
      )
    },
  )
}

t.test("progress shows after a second, and leaves a check's output whole", async (t) => {
  const repo = new Sandbox(t).repo({ 'a.txt': 'a' })
  const workspace = repo.cd(repo.hop('begin', 'wait').workspace)
  const check = `git hop check -- sh -c 'echo one; sleep 1.6; printf two; sleep 1.6; echo -three'`
  const output = onTerminal(workspace, check)
  t.match(output, /one\r\n.*check: \d+ s/s)
  const screen = screenOf(output)
  t.same(screen.slice(screen.indexOf('one')).slice(0, 2), ['one', 'two-three'])
  t.notMatch(screen.join('\n'), /check: \d+ s/)
  t.notMatch(workspace.run('git', ['hop', 'check', '--', 'sleep', '1.3']).stderr, /check: \d+ s/)
})

t.test('progress does not hide from a command that its reader has gone', async (t) => {
  const repo = new Sandbox(t).repo({ 'a.txt': 'a\n' })
  repo.hyperion('checkpoint')
  repo.write({ 'a.txt': 'line\n'.repeat(100_000) })
  onTerminal(repo, 'git hyperion promote --patch | true')
  t.match(repo.hyperion('list').checkpoints, [{ status: 'active' }])
})

t.test('progress holds still while a signer may be asking for a passphrase', async (t) => {
  const repo = new Sandbox(t).repo({ 'a.txt': 'a' })
  const workspace = repo.cd(repo.hop('begin', 'sign').workspace).write({ 'a.txt': 'b' })
  repo.write({
    '../signer': '#!/bin/sh\nprintf "Passphrase: " >/dev/tty; sleep 1.5; echo no >/dev/tty; exit 1',
  })
  repo.sh(
    'chmod +x ../signer; git config gpg.program "$PWD/../signer"; git config commit.gpgSign true',
  )
  t.match(onTerminal(workspace, 'git hop land --summary Sign -- true'), 'Passphrase: no')
})
