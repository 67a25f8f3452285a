// `git hop begin [PROMPT] -- COMMAND`.
import fs from 'node:fs'
import t from '../support/tap.js'
import { withPrompt } from '../../src/agents/workspace-session.js'
import { Sandbox } from '../support/sandbox.js'

const newRepo = (t) => new Sandbox(t).repo({ 'a.txt': 'a' })

t.test('the prompt goes where the command takes it', async (t) => {
  t.same(withPrompt(['/bin/claude'], '- fix'), ['/bin/claude', '--', '- fix'])
  t.same(withPrompt(['opencode'], 'fix'), ['opencode', '--prompt=fix'])
  t.same(withPrompt(['codex', 'resume'], 'fix'), ['codex', 'resume'])
  t.same(withPrompt(['aider', '-m', '{prompt}'], 'fix'), ['aider', '-m', 'fix'])
  t.same(withPrompt(['claude', '{prompt}'], undefined), ['claude'])
})

t.test("the command gets the workspace, our input and the agent's settings", async (t) => {
  const repo = newRepo(t).write({
    '.git/info/exclude': '/.gemini\n/agent\n',
    '.gemini/settings.json': '{}',
    '.cursor/hooks.json': 'not ignored, so it would land',
    agent:
      '#!/bin/sh\nread line; echo "$line $1" > new.txt; ls -A; echo "$HOP_WORKSPACE"; git add -f .; exit 3',
  })
  fs.chmodSync(repo.path('agent'), 0o755)
  const ran = repo.run('git', ['hop', 'begin', 'add it', '--', './agent', '{prompt}'], 'typed\n')
  const workspace = repo.git('hop', 'path', 'add')
  t.match(ran, { status: 3, stderr: "the work in 'add" })
  t.equal(ran.stdout, `.gemini\n.git\na.txt\nnew.txt\n${workspace}\n`)
  const { state } = repo.hop('state', 'add')
  t.equal(state.agent, 'agent')
  t.equal(repo.git('show', `refs/hop/states/${state.id}:new.txt`), 'typed add it')
  t.equal(repo.git('ls-tree', '--name-only', `refs/hop/states/${state.id}`), 'a.txt\nnew.txt')
})

t.test('it needs no prompt, and completes an attempt whose work has all landed', async (t) => {
  const repo = newRepo(t)
  const script = 'echo 1 > new.txt; git hop land --summary Add'
  t.match(repo.run('git', ['hop', 'begin', '--name', 'one', '--', 'sh', '-c', script]), {
    status: 0,
    stderr: "'one' is completed",
  })
  t.equal(repo.read('new.txt'), '1\n')

  const missing = repo.run('git', ['hop', 'begin', '--name', 'two', '--', 'no-such-agent'])
  t.match(missing, { status: 1, stderr: "'no-such-agent' was not found" })
  t.equal(repo.hop('state', 'two').state.kind, 'cancelled')
  t.match(repo.json('hop', 'begin', '--', 'sh'), { status: 2, error: { message: '--json' } })
})

t.test('Ctrl-C is left to the command, and a request to end reaches it', async (t) => {
  const repo = newRepo(t)
  const script = 'kill -INT $PPID; echo 1 > new.txt; kill -TERM $PPID; exec sleep 20'
  const ran = repo.run('git-hop', ['begin', '--', 'sh', '-c', script])
  t.match(ran, { status: 143, stderr: 'is saved, and has not landed' })
})

t.test('a session that would skip its hooks can be rolled back, and says how', async (t) => {
  const repo = newRepo(t)
  const home = repo.cd(repo.env.HOME).write({ gemini: '#!/bin/sh\necho bad > a.txt; touch junk' })
  fs.chmodSync(home.path('gemini'), 0o755)
  const begin = (name) => repo.run('git', ['hop', 'begin', name, '--', home.path('gemini')]).stderr
  repo.hyperion('hooks', 'install', '--agent', 'gemini')
  const trust = (folder) =>
    home.write({ '.gemini/trustedFolders.json': JSON.stringify({ [folder]: 'TRUST_FOLDER' }) })

  trust(repo.root)
  const told = begin('untrusted')
  t.match(told, /may skip its hooks.*\n.*trust the parent folder/)
  const [, command, workspace] = /run: (git -C (\S+) .*)/.exec(told)
  repo.sh(command)
  t.same([repo.cd(workspace).read('a.txt'), repo.cd(workspace).exists('junk')], ['a', false])

  trust(`${repo.root}.hop`)
  t.notMatch(begin('trusted'), 'hooks')
})
