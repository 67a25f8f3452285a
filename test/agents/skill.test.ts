import { createHash } from 'node:crypto'
import fs from 'node:fs'
import t from '../support/tap.js'
import { EXIT_CODES } from '../../src/cli/outline.js'
import { packageRoot, Sandbox } from '../support/sandbox.js'

const FILES = ['.claude/skills/git-hop/SKILL.md', '.agents/skills/git-hop/SKILL.md']

t.test('the skill names real commands and every exit code', async (t) => {
  const skill = new Sandbox(t).repo().git('hop', 'skill', 'print')
  t.match(skill, /^---\nname: git-hop\ndescription: [^\n:]+\n---\n/)
  for (const [code] of EXIT_CODES) t.match(skill, new RegExp(`^\\| ${code} +\\|`, 'm'))
  // Another test holds the reference to the commands, which are slow to load from source.
  const reference = fs.readFileSync(`${packageRoot}/docs/cli.md`, 'utf8')
  for (const [, name] of skill.matchAll(/(?:`|^ +)git hop ([a-z-]+)/gm))
    t.ok(reference.includes(`\n### git hop ${name}\n`), name)
})

t.test('installs out of Git, upgrades its own copy, and keeps an edited one', async (t) => {
  const repo = new Sandbox(t).repo({ 'a.txt': 'a' })
  const skill = repo.git('hop', 'skill', 'print')
  const digest = createHash('sha256').update('older\n').digest('hex').slice(0, 16)
  repo.write({ [FILES[1]]: `older\n\n<!-- Installed by git hop: ${digest} -->\n` })
  t.same(
    repo.hop('skill', 'install').files,
    FILES.map((file) => repo.path(file)),
  )
  for (const file of FILES) t.ok(repo.read(file).startsWith(skill))
  t.equal(repo.git('status', '--porcelain'), '')

  const edited = repo.read(FILES[0]).replace('npm test', 'make check')
  repo.write({ [FILES[0]]: edited })
  t.match(repo.json('hop', 'skill', 'install'), { status: 23, error: { code: 'skill_edited' } })
  t.equal(repo.read(FILES[0]), edited)
  repo.hop('skill', 'install', '--agent', 'codex', '--global')
  t.ok(repo.cd(repo.env.HOME).exists(FILES[1]))
})

const CLAUDE = '.claude/settings.local.json'
const CODEX = '.codex/config.toml'
const GEMINI = '.gemini/settings.json'
const OPENCODE = '.opencode/opencode.json'
const newRepo = (t, files = {}, name?) => new Sandbox(t).repo({ 'a.txt': 'a', ...files }, name)
const accessOf = (repo, agent) => repo.hop('skill', 'install', '--agent', agent).access[0]

t.test('gives each agent the folder of the workspaces, once and out of Git', async (t) => {
  const repo = newRepo(t, {}, 'my "app" é')
  const folder = `${repo.root}.hop`
  t.match(repo.git('hop', 'skill', 'install'), `Gemini CLI: may read and edit ${folder}, by `)
  t.ok(fs.statSync(folder).isDirectory())
  t.same(JSON.parse(repo.read(CLAUDE)), { permissions: { additionalDirectories: [folder] } })
  t.same(JSON.parse(repo.read(GEMINI)), { context: { includeDirectories: [folder] } })
  t.same(JSON.parse(repo.read(OPENCODE)), {
    permission: { external_directory: { [`${folder}/*`]: 'allow' } },
  })
  t.same(repo.read(CODEX).split('\n').slice(1), [
    '[sandbox_workspace_write]',
    `writable_roots = ["${folder.replaceAll('"', '\\"')}"]`,
    '',
  ])
  t.equal(repo.git('status', '--porcelain'), '')

  const { workspace } = repo.hop('begin', 'work')
  t.ok(workspace.startsWith(`${folder}/`))
  const pictures = () => [repo.picture(), repo.cd(workspace).picture()]
  const before = pictures()
  const { access } = repo.cd(workspace).hop('skill', 'install')
  t.same(
    access.map(({ file, manual }) => [file, manual]),
    [CLAUDE, CODEX, GEMINI, OPENCODE].map((file) => [repo.path(file), undefined]),
  )
  t.same(pictures(), before)
})

t.test('adds to the settings that are there, and changes no other byte', async (t) => {
  const claude = (more) =>
    `\ufeff{\r\n\t// Mine.\r\n\t"permissions": {\r\n\t\t"additionalDirectories": [\r\n\t\t\t"../docs"${more}\r\n\t\t]\r\n\t}\r\n}`
  const codex = '# writable_roots = []\r\n[mcp_servers.hop]\r\ncommand = "git"'
  const repo = newRepo(t).write({ [CLAUDE]: claude(''), [CODEX]: codex })
  repo.hop('skill', 'install')
  t.equal(repo.read(CLAUDE), claude(`,\r\n\t\t\t"${repo.root}.hop"`))
  t.equal(
    repo.read(CODEX).replace(/# Added.*/, '#'),
    `${codex}\r\n#\r\n[sandbox_workspace_write]\r\nwritable_roots = ["${repo.root}.hop"]\r\n`,
  )
})

t.test('settings that are shared through Git stay, and what to add is printed', async (t) => {
  const repo = newRepo(t, { [GEMINI]: '{}', [CODEX]: '', '.gitignore': `!/${CLAUDE}` })
  const home = repo.cd(repo.env.HOME)
  const printed = repo.git('hop', 'skill', 'install')
  t.match(printed, `add "${repo.root}.hop" to context.includeDirectories in ${home.path(GEMINI)}`)
  t.equal(printed.match(/ yourself$/gm).length, 3)
  t.ok(FILES.every((file) => repo.exists(file)))
  t.equal(repo.git('status', '--porcelain'), '')
  home.write({
    [GEMINI]: JSON.stringify({ context: { includeDirectories: [`${repo.root}.hop`] } }),
  })
  t.equal(accessOf(repo, 'gemini').manual, undefined)
})

t.test("Codex's own writable roots are never hidden, nor its table written twice", async (t) => {
  const repo = newRepo(t)
  const home = repo.cd(repo.env.HOME)
  const roots = (list) => `[sandbox_workspace_write]\nwritable_roots = [\n${list}\n]\n`
  home.write({ [CODEX]: roots(`"/cache",\n# "${repo.root}.hop"`) })
  t.match(accessOf(repo, 'codex'), { file: home.path(CODEX), manual: String })
  t.notOk(repo.exists(CODEX))
  home.write({ [CODEX]: roots(`"/cache", '${repo.root}.hop'`) })
  t.equal(accessOf(repo, 'codex').manual, undefined)
  repo.write({ [CODEX]: roots('"/other"') })
  t.match(accessOf(repo, 'codex'), { file: repo.path(CODEX), manual: String })

  home.write({ [CODEX]: '' })
  repo.write({ [CODEX]: 'sandbox_workspace_write.network_access = true\n' })
  t.match(accessOf(repo, 'codex'), { file: repo.path(CODEX), manual: String })
  t.equal(repo.read(CODEX), 'sandbox_workspace_write.network_access = true\n')
})

t.test('a refusal comes before any write', async (t) => {
  const cases = [
    [{ [GEMINI]: '{"context": {"includeDirectories": "x"}}' }, 'bad_settings'],
    [{ '.codex': '' }, 'bad_settings'],
    [{ '.gitignore': `!/${FILES[1]}` }, 'cannot_ignore'],
    [{ [FILES[1]]: 'mine' }, 'skill_edited'],
  ]
  for (const [files, code] of cases) {
    const repo = newRepo(t).write(files)
    const everything = () => [repo.cd('..').picture(), repo.read('.git/info/exclude')]
    const before = everything()
    t.equal(repo.json('hop', 'skill', 'install').error.code, code)
    t.same(everything(), before)
  }
})

t.test('no access is given with --global, or to workspaces inside the checkout', async (t) => {
  const repo = newRepo(t)
  const { stderr } = repo.run('git', ['hop', 'skill', 'install', '--global'])
  t.match(stderr, "also run 'git hop skill install' in that project")
  repo.git('config', 'hop.workspaceRoot', '.hop')
  t.same(repo.hop('skill', 'install').access, [])
  t.notOk([CLAUDE, CODEX, GEMINI, '../repo.hop'].some((path) => repo.exists(path)))
})
