import fs from 'node:fs'
import { parse } from 'jsonc-parser'
import t from '../support/tap.js'
import { turnHookFormat, worktreeHookFormat } from '../../src/agents/hook-formats.js'
import { manageAgentHooks } from '../../src/agents/hook-settings.js'
import { Sandbox } from '../support/sandbox.js'

const CLAUDE = '.claude/settings.local.json'
const hooks = (repo, action, agent = 'claude', ...more) =>
  repo.json('hyperion', 'hooks', action, '--agent', agent, ...more)
/** As `hooks`, in this process. */
const manage = ({ root, env }, action, format = turnHookFormat('claude')) =>
  manageAgentHooks({ cwd: root, env }, action, format, 'project')
const newRepo = (t, files = {}) => new Sandbox(t).repo({ 'a.txt': 'a', ...files })

const handler = (timeout) => ({ command: /git-hyperion' hook --agent/, timeout })
const grouped = (timeout) => [{ hooks: [{ type: 'command', ...handler(timeout) }] }]
const aroundTools = (matcher, timeout) => [{ matcher, ...grouped(timeout)[0] }]
const FORMATS = {
  claude: [
    CLAUDE,
    {
      hooks: {
        UserPromptSubmit: grouped(120),
        PreToolUse: aroundTools('Bash', 30),
        Stop: grouped(120),
      },
    },
  ],
  codex: [
    '.codex/hooks.json',
    { hooks: { PostToolUse: aroundTools('apply_patch', 30), Interrupt: grouped(3) } },
  ],
  gemini: [
    '.gemini/settings.json',
    { hooks: { BeforeAgent: grouped(120_000), AfterTool: aroundTools('write_file', 30_000) } },
  ],
  opencode: ['.opencode/plugins/git-hyperion.js', /git-hyperion","hook","--agent","opencode"/],
  cursor: [
    '.cursor/hooks.json',
    {
      version: 1,
      hooks: { preToolUse: [{ matcher: 'Shell', ...handler(30) }], stop: [handler(120)] },
    },
  ],
}

for (const [agent, [file, format]] of Object.entries(FORMATS)) {
  t.test(`${agent}: installs once, out of Git, and leaves no trace`, async (t) => {
    const repo = newRepo(t, { 'src/b.txt': 'b' })
    const before = [repo.picture(), repo.read('.git/info/exclude')]
    t.match(hooks(repo.cd('src'), 'install', agent).data.hooks, [
      { state: 'installed', changed: true },
    ])
    const installed = repo.read(file)
    t.match(file.endsWith('.json') ? JSON.parse(installed) : installed, format)
    t.equal(repo.git('status', '--porcelain'), '')
    t.equal((await manage(repo, 'install', turnHookFormat(agent))).changed, false)
    t.equal(repo.read(file), installed)
    t.match(repo.git('hyperion', 'hooks', 'status'), `installed in ${repo.path(file)}`)
    repo.git('hyperion', 'hooks', 'uninstall')
    t.same([repo.picture(), repo.read('.git/info/exclude')], before)
  })
}

const THEIRS = `{
  // Mine, é.
  "permissions": { "allow": ["Bash(ls)"] },
  "hooks": {
    "Stop": [
      { "hooks": [{ "type": "command", "command": "say done" }] } // tell me
    ]
  }
}
`
const SAVED = {
  comments: THEIRS,
  CRLF: THEIRS.replaceAll('\n', '\r\n'),
  'a byte order mark': `\ufeff${THEIRS}`,
  tabs: THEIRS.replaceAll('  ', '\t'),
  'trailing commas': THEIRS.replace('    ]\n  }', '    ],\n  },'),
  'one line': JSON.stringify(parse(THEIRS)),
}
for (const [kind, text] of Object.entries(SAVED)) {
  t.test(`settings with ${kind} keep their hooks, and come back byte for byte`, async (t) => {
    const repo = newRepo(t).write({ [CLAUDE]: text })
    fs.chmodSync(repo.path(CLAUDE), 0o664)
    await manage(repo, 'install')
    await manage(repo, 'install', worktreeHookFormat())
    const installed = repo.read(CLAUDE)
    t.match(parse(installed), {
      permissions: { allow: ['Bash(ls)'] },
      hooks: {
        Stop: [{ hooks: [{ command: 'say done' }] }, ...grouped(120)],
        WorktreeCreate: [{}],
      },
    })
    t.equal(/[^\r]\n/.test(installed), kind !== 'CRLF')
    await manage(repo, 'uninstall')
    t.same(Object.keys(parse(repo.read(CLAUDE)).hooks), [
      'Stop',
      'WorktreeCreate',
      'WorktreeRemove',
    ])
    await manage(repo, 'uninstall', worktreeHookFormat())
    t.equal(repo.read(CLAUDE), text)
    t.equal(fs.statSync(repo.path(CLAUDE)).mode & 0o777, 0o664)
  })
}

t.test('a hook from another place is replaced; one that shares its group stays', async (t) => {
  const old = { type: 'command', command: "'/old/node' '/old/git-hyperion' hook --agent claude" }
  const mine = { type: 'command', command: 'mine' }
  const repo = newRepo(t).write({
    [CLAUDE]: JSON.stringify({ hooks: { Stop: [{ hooks: [old, mine] }] } }),
  })
  t.equal((await manage(repo, 'status')).state, 'outdated')
  await manage(repo, 'install')
  t.notMatch(repo.read(CLAUDE), '/old/')
  await manage(repo, 'uninstall')
  t.same(JSON.parse(repo.read(CLAUDE)), { hooks: { Stop: [{ hooks: [mine] }] } })
})

t.test("a hook of the user's that calls ours among other things stays theirs", async (t) => {
  const commands = [
    'git hyperion hook --agent claude && ./notify.sh',
    "./backup.sh; '/old/node' '/old/git-hyperion' hook --agent claude",
  ]
  const text = JSON.stringify({
    hooks: { Stop: [{ hooks: commands.map((command) => ({ type: 'command', command })) }] },
  })
  const repo = newRepo(t).write({ [CLAUDE]: text })
  t.equal((await manage(repo, 'install')).state, 'installed')
  await manage(repo, 'uninstall')
  t.equal(repo.read(CLAUDE), text)
})

t.test('a symlink to settings that do not exist yet stays a symlink', async (t) => {
  const repo = newRepo(t)
  repo.sh(`mkdir .claude; ln -s ../../dotfiles/claude.json ${CLAUDE}`)
  await manage(repo, 'install')
  t.equal(fs.readlinkSync(repo.path(CLAUDE)), '../../dotfiles/claude.json')
  t.match(repo.read('../dotfiles/claude.json'), 'hook --agent claude')
})

t.test('settings that cannot be used are named and left alone', async (t) => {
  const repo = newRepo(t)
  const cases = [
    ['{\n"a": 1\n"b": 2}', 'comma expected on line 3'],
    ['[]', 'it is not an object'],
    ['{"hooks": []}', "'hooks' is not an object"],
    ['{"hooks": {"Stop": {}}}', "'hooks.Stop' is not an array"],
    [Buffer.from('\ufeff{}', 'utf16le'), 'it is not UTF-8'],
    [`{}${' '.repeat(2 ** 20)}`, 'larger than 1 MiB'],
  ]
  for (const [content, message] of cases) {
    repo.write({ [CLAUDE]: content })
    await t.rejects(manage(repo, 'install'), { code: 'bad_settings', message })
    t.ok(fs.readFileSync(repo.path(CLAUDE)).equals(Buffer.from(content)))
  }
  t.equal(hooks(repo, 'install').status, 1)
})

t.test('settings that Git tracks, or would, are refused', async (t) => {
  const repo = newRepo(t, {
    '.gemini/settings.json': '{}',
    'shared/hooks.json': '{}',
    '.gitignore': '!/.claude/settings.local.json',
  })
  fs.symlinkSync('../home', repo.path('.cursor'))
  repo.commit()
  fs.mkdirSync(repo.path('.codex'))
  fs.symlinkSync('../shared/hooks.json', repo.path('.codex/hooks.json'))
  const before = repo.picture()
  for (const agent of ['gemini', 'cursor', 'codex']) {
    t.match(hooks(repo, 'install', agent), { status: 23, error: { next: '--global' } }, agent)
  }
  t.match(hooks(repo, 'install'), { status: 23, error: { code: 'cannot_ignore' } })
  t.same(repo.picture(), before)
})

t.test('--global needs no repository, and writes through a symlink', async (t) => {
  const sandbox = new Sandbox(t)
  const home = sandbox.at(sandbox.env.HOME).write({ 'dotfiles/claude.json': '{ "model": "x" }' })
  home.sh('mkdir .claude; ln -s ../dotfiles/claude.json .claude/settings.json')
  hooks(home, 'install', 'claude', '--global')
  t.match(JSON.parse(home.read('dotfiles/claude.json')), FORMATS.claude[1])
  t.match(hooks(home, 'status').data.hooks, [{ scope: 'global', state: 'installed' }])
  hooks(home, 'uninstall', 'claude', '--global')
  t.equal(home.read('.claude/settings.json'), '{ "model": "x" }')
  hooks(home.withEnv({ CODEX_HOME: home.path('elsewhere') }), 'install', 'codex', '--global')
  t.ok(home.exists('elsewhere/hooks.json'))
})

t.test("uninstalling in one worktree keeps another's settings ignored", async (t) => {
  const repo = newRepo(t)
  repo.git('worktree', 'add', '-q', '../other')
  for (const place of [repo, repo.cd('../other')]) await manage(place, 'install')
  await manage(repo, 'uninstall')
  t.equal(repo.cd('../other').git('status', '--porcelain'), '')
})
