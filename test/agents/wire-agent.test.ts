// `git hop init --agent`, and what `hooks status` makes of the agents' own settings.
import fs from 'node:fs'
import { parse as parseToml } from 'smol-toml'
import t from '../support/tap.js'
import { revokeAccess } from '../../src/agents/access/access.js'
import { turnHookFormat } from '../../src/agents/hook-formats.js'
import { manageAgentHooks } from '../../src/agents/hook-settings.js'
import { wireAgent } from '../../src/agents/wire-agent.js'
import { openRepository } from '../../src/git/repository/repository.js'
import { Sandbox } from '../support/sandbox.js'

const CLAUDE = '.claude/settings.local.json'
const CODEX = '.codex/config.toml'
const GEMINI = '.gemini/settings.json'
const PLUGIN = '.opencode/plugins/git-hyperion.js'

function setUp(t, files = {}) {
  const repo = new Sandbox(t).repo({ 'src/a.txt': 'a', ...files })
  return { repo, home: repo.cd(repo.env.HOME) }
}
const caller = ({ root, env }) => ({ cwd: root, env })
const hooks = (place, action, agent, scope: 'project' | 'global' = 'project') =>
  manageAgentHooks(caller(place), action, turnHookFormat(agent), scope)
const obstacles = async (place, agent) => (await hooks(place, 'status', agent)).obstacles.join('\n')
const sandboxAccess = async (repo) => (await wireAgent(caller(repo), 'codex')).skill.access[1]

t.test('one command installs the hooks, the skill and the access, out of Git', async (t) => {
  const { repo } = setUp(t)
  const printed = repo.cd('src').git('hop', 'init', '--agent', 'claude')
  t.match(printed, `Claude Code: installed in ${repo.path(CLAUDE)}`)
  t.match(printed, `sandboxed commands may write ${repo.root}, `)
  const { hooks, ...others } = JSON.parse(repo.read(CLAUDE))
  t.match(hooks.PreToolUse[0].hooks[0].command, 'hook --agent claude --steps')
  t.same(others, {
    permissions: { additionalDirectories: [`${repo.root}.hop`] },
    sandbox: { filesystem: { allowWrite: [repo.root] } },
  })
  t.ok(repo.exists('.claude/skills/git-hop/SKILL.md'))
  t.equal(repo.git('status', '--porcelain'), '')
  const before = repo.picture()
  t.match(repo.hop('init', '--agent', 'claude'), { created: false, hooks: { changed: false } })
  t.same(repo.picture(), before)
})

t.test("with tracked settings, it goes on once the hooks are in the user's", async (t) => {
  const { repo } = setUp(t, { [GEMINI]: '{}' })
  await t.rejects(wireAgent(caller(repo), 'gemini'), { code: 'settings_tracked' })
  await hooks(repo, 'install', 'gemini', 'global')
  t.match(await wireAgent(caller(repo), 'gemini'), {
    hooks: { scope: 'global', obstacles: ['does not trust'] },
    skill: { access: [{ manual: 'shared through Git' }] },
  })
  t.equal(repo.git('status', '--porcelain'), '')
})

t.test("Codex's sandbox gets .git without its hooks and config, and gives it back", async (t) => {
  const { repo } = setUp(t)
  const mine = '# Mine.\r\nmodel = "m"\r\n[mcp_servers.hop]\r\ncommand = "git"'
  repo.write({ [CODEX]: mine })
  for (const run of ['first', 'second']) {
    t.equal((await sandboxAccess(repo)).manual, undefined, run)
    t.same(parseToml(repo.read(CODEX)), {
      ...parseToml(mine),
      default_permissions: 'git-hop',
      permissions: {
        'git-hop': {
          extends: ':workspace',
          filesystem: {
            [repo.root]: 'write',
            [`${repo.root}.hop`]: 'write',
            [repo.path('.git')]: 'write',
            [repo.path('.git/hooks')]: 'read',
            [repo.path('.git/config')]: 'read',
          },
        },
      },
      sandbox_workspace_write: { writable_roots: [`${repo.root}.hop`] },
    })
  }
  t.notMatch(repo.read(CODEX), /[^\r]\n/)

  const written = repo.read(CODEX)
  fs.renameSync(repo.root, `${repo.root}2`)
  const moved = repo.cd(`${repo.root}2`)
  await sandboxAccess(moved)
  t.equal(moved.read(CODEX), written.replaceAll(repo.root, moved.root))
  const repository = openRepository(caller(moved))
  await revokeAccess({ env: repo.env, repository, home: `${moved.root}.hop` }, 'codex')
  t.equal(moved.read(CODEX), mine)
})

t.test("a profile never replaces the user's own sandbox settings for Codex", async (t) => {
  const { repo, home } = setUp(t)
  await sandboxAccess(repo)
  const theirs = {
    'sandbox_mode = "read-only"': 'sandbox_workspace_write.writable_roots',
    'sandbox_workspace_write.network_access = true': 'sandbox_workspace_write.writable_roots',
    'default_permissions = "mine"': 'permissions.mine.filesystem',
  }
  for (const [line, setting] of Object.entries(theirs)) {
    home.write({ [CODEX]: line })
    t.match(await sandboxAccess(repo), { setting, manual: String, opens: 'with its hooks' }, line)
  }
  home.write({ [CODEX]: 'sandbox_mode = "danger-full-access"' })
  t.equal(await sandboxAccess(repo), undefined)
  t.notMatch(repo.read(CODEX), 'default_permissions')
  home.write({ [CODEX]: 'api_key = "secret"\nbroken' })
  await t.rejects(sandboxAccess(repo), { code: 'bad_settings', message: /invalid TOML on line 2$/ })
})

t.test("opencode's rule never replaces a word that answers for every folder", async (t) => {
  const { repo, home } = setUp(t)
  const access = async () => (await wireAgent(caller(repo), 'opencode')).skill.access[0]
  home.write({ '.config/opencode/opencode.jsonc': '{"permission":{"external_directory":"deny"}}' })
  t.match(await access(), { manual: 'a rule of your own' })
  repo.write({ 'opencode.json': '{"permission":{"external_directory":"allow"}}' })
  t.equal((await access()).manual, undefined)
  t.notOk(repo.exists('.opencode/opencode.json'))
})

t.test('hooks of the last release are outdated, and ones that start nothing say so', async (t) => {
  const { repo } = setUp(t)
  const command = `'${process.execPath}' '/gone/bin/git-hyperion' hook --agent claude || echo '{}'`
  const entry = [{ hooks: [{ type: 'command', command, timeout: 120 }] }]
  repo.write({ [CLAUDE]: JSON.stringify({ hooks: { UserPromptSubmit: entry, Stop: entry } }) })
  t.match(repo.git('hyperion', 'hooks', 'status'), /out of date.*\n {2}not running: .*\/gone\/bin/)
  t.match(await hooks(repo, 'install', 'claude'), { changed: true, obstacles: { length: 0 } })
  t.notMatch(repo.read(CLAUDE), '/gone/')
})

t.test('an edited plugin is neither replaced nor deleted', async (t) => {
  const { repo } = setUp(t)
  await hooks(repo, 'install', 'opencode')
  const edited = repo.read(PLUGIN).replace('30_000', '60_000')
  repo.write({ [PLUGIN]: edited })
  for (const action of ['install', 'uninstall'])
    await t.rejects(hooks(repo, action, 'opencode'), { code: 'plugin_edited' })
  t.equal(repo.read(PLUGIN), edited)
})

t.test('the status says why Claude Code or Gemini CLI would not run the hooks', async (t) => {
  const { repo, home } = setUp(t)
  for (const agent of ['claude', 'gemini']) await hooks(repo, 'install', agent)
  home.write({ '.claude/settings.json': '{"disableAllHooks": true}' })
  t.match(await obstacles(repo, 'claude'), `'disableAllHooks' is true in '${home.root}`)
  repo.write({ '.claude/settings.json': '{"disableAllHooks": false}' })
  t.equal(await obstacles(repo, 'claude'), '')

  const trust = (rules) => home.write({ '.gemini/trustedFolders.json': JSON.stringify(rules) })
  t.match(await obstacles(repo, 'gemini'), 'does not trust')
  trust({ [repo.path('..')]: 'TRUST_FOLDER', [repo.root]: 'DO_NOT_TRUST' })
  t.match(await obstacles(repo, 'gemini'), 'does not trust')
  trust({ [home.root]: 'TRUST_PARENT' })
  t.equal(await obstacles(repo, 'gemini'), '')
  t.match(await obstacles(repo.cd('src'), 'gemini'), 'only when started in')
  home.write({ [GEMINI]: '{"hooksConfig": {"enabled": false}}' })
  t.match(await obstacles(repo, 'gemini'), "'hooksConfig.enabled' is false")
  home.write({ [GEMINI]: '{' })
  t.match(await obstacles(repo, 'gemini'), 'cannot use the settings')
})

t.test('the status follows the trust that Codex has stored for each hook', async (t) => {
  const { repo, home } = setUp(t)
  // `npm run test:agents` compares our hashes with those of the real Codex.
  const command = 'git hyperion hook --agent codex'
  const hash = 'sha256:f1f9680f2c3fce8909ea5d7e5d785df424156c28bab65df3828447dd15d64b8c'
  const Stop = [
    { hooks: [{ type: 'command', command: 'mine' }] },
    { hooks: [{ type: 'command', command }] },
  ]
  repo.write({ '.codex/hooks.json': JSON.stringify({ hooks: { Stop } }) })
  t.match(await obstacles(repo, 'codex'), /does not trust this project[^]*type \/hooks/)
  const state = `[hooks.state."${repo.path('.codex/hooks.json')}:stop:1:0"]\ntrusted_hash = "${hash}"\n`
  home.write({ [CODEX]: `projects."${repo.root}".trust_level = "trusted"\n${state}` })
  t.equal(await obstacles(repo, 'codex'), '')
  fs.appendFileSync(home.path(CODEX), 'enabled = false\n')
  t.match(await obstacles(repo, 'codex'), 'type /hooks')
})
