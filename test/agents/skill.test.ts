import { createHash } from 'node:crypto'
import t from 'tap'
import { EXIT_CODES } from '../../src/cli/help/outline.js'
import { commandNamed } from '../../src/cli/parse.js'
import { loadTool } from '../../src/cli/tools.js'
import { Sandbox } from '../support/sandbox.js'

const FILES = ['.claude/skills/git-hop/SKILL.md', '.agents/skills/git-hop/SKILL.md']

t.test('the skill names real commands and every exit code', async (t) => {
  const skill = new Sandbox(t).repo().git('hop', 'skill', 'print')
  t.match(skill, /^---\nname: git-hop\ndescription: [^\n:]+\n---\n/)
  for (const [code] of EXIT_CODES) t.match(skill, new RegExp(`^\\| ${code} +\\|`, 'm'))
  const hop = await loadTool('hop')
  for (const [, name] of skill.matchAll(/(?:`|^ +)git hop ([a-z-]+)/gm))
    t.ok(commandNamed(hop, name), name)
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
