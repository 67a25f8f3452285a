import fs from 'node:fs'
import { join } from 'node:path'
import t from '../support/tap.js'
import { writeManPages } from '../../scripts/manual/man.js'
import { commandReference } from '../../scripts/manual/reference.js'
import { showHelp } from '../../src/cli/help-command.js'
import { flagsOf, visible } from '../../src/cli/outline.js'
import { findCommand, parseArguments } from '../../src/cli/parse.js'
import { loadTool } from '../../src/cli/tools.js'
import { packageRoot, Sandbox } from '../support/sandbox.js'

const sandbox = new Sandbox(t)
const nowhere = sandbox.at(sandbox.dir)
const tools = [await loadTool('hop'), await loadTool('hyperion')]

t.test('docs/cli.md is what `npm run docs` writes', async (t) => {
  t.equal(fs.readFileSync(join(packageRoot, 'docs/cli.md'), 'utf8'), await commandReference())
})

t.test('help needs no repository, and lists what people may call', async (t) => {
  for (const tool of tools) {
    const help = nowhere.git(tool.name, '-h')
    for (const { name, hidden } of tool.commands)
      t.equal(help.includes(`\n  ${name} `), !hidden, name)
    t.equal(nowhere.git(tool.name, 'help'), help)
    t.match(nowhere.run('git', [tool.name]), { status: 2, stdout: help })
    t.match(nowhere.git(tool.name, '--version'), new RegExp(`^git-${tool.name} version \\d+\\.`))
  }
  const help = nowhere.git('hop', 'help', 'hooks')
  t.match(help, /^usage: git hop hooks install\|uninstall\|status \[--agent claude\][^]*Examples:/)
  t.equal(nowhere.git('hop', 'hooks', '--help'), help)
})

t.test("'git hop' groups its commands as their folders do, everyday ones first", async (t) => {
  const [everyday, ...groups] = nowhere.git('hop', '-h').split('\n\n').slice(2, -1)
  const folders = ['attempts', 'landing', 'views', 'publication', 'maintenance', 'setup']
  t.match(everyday, /^Everyday:\n {2}init [^]*\n {2}land /)
  t.equal(groups.length, folders.length)
  for (const { name } of visible(tools[0].commands)) {
    const at = folders.findIndex((folder) =>
      fs.existsSync(join(packageRoot, 'src/cli/hop', folder, `${name}.ts`)),
    )
    if (at >= 0) t.match(everyday + groups[at], `\n  ${name} `)
  }
})

t.test('help fits 80 columns, examples aside, and shows each option', async (t) => {
  for (const tool of tools) {
    for (const command of [undefined, ...visible(tool.commands)]) {
      const [text] = (await showHelp(tool, command)).lines[0].split('\nExamples:')
      t.notMatch(text, /.{81}/, command?.name)
      for (const [name, option] of Object.entries(command?.options ?? {})) {
        t.match(text.split('\nOptions:')[1], flagsOf(name, option).at(-1))
      }
    }
  }
})

t.test('a mistyped command gets a suggestion, and a strange one none', async (t) => {
  t.match(nowhere.json('hop', 'sevrer'), { status: 2, error: { next: /did you mean 'server'/ } })
  t.equal(nowhere.json('hop', 'xyzzy').error.next, "see 'git hop -h'")
  t.equal(nowhere.json('hyperion', 'undo').error.next, "see 'git hyperion -h'")
})

t.test('help and wrong usage are the same in any locale, and in a deleted directory', async (t) => {
  const inDeleted = (line) =>
    nowhere
      .withEnv({ LC_ALL: 'de_DE.UTF-8', HOP_SERVER: 'off' })
      .run('sh', ['-c', `mkdir gone && cd gone && rmdir ../gone && ${line}`])
  t.equal(inDeleted('git-hop land -h').stdout.trimEnd(), nowhere.git('hop', 'land', '-h'))
  t.match(inDeleted('git-hop propose'), { status: 2, stderr: "'--summary' is missing" })
})

t.test('every command has examples, and they parse', async (t) => {
  const WORD = /"(?:[^"\\]|\\.)*"|'[^']*'|[^\s"']+/g
  for (const command of tools.flatMap(({ commands }) => visible(commands))) {
    t.ok(command.examples.length > 0, command.name)
    for (const [line] of command.examples) {
      const words = line.replace(/"?\$\(|\)"?$/g, ' ').match(WORD)
      const start = words.findIndex(
        (word, at) => word === 'git' && /^h(op|yperion)$/.test(words[at + 1]),
      )
      const [, name, typed, ...rest] = words.slice(start)
      const end = rest.findIndex((word) => /^[|&;<>]/.test(word))
      const tool = tools.find((each) => each.name === name)
      const own = end < 0 ? rest : rest.slice(0, end)
      t.doesNotThrow(() => parseArguments(tool, findCommand(tool, typed), own), line)
    }
  }
})

t.test("'git hop --help' opens a man page that formats without warnings", async (t) => {
  await writeManPages(join(sandbox.dir, 'man'))
  const reader = nowhere.withEnv({
    MANPATH: join(sandbox.dir, 'man'),
    MANWIDTH: '200',
    MANOPT: '--warnings',
  })
  for (const tool of tools) {
    const { status, stdout, stderr } = reader.run('git', [tool.name, '--help'])
    t.same([status, stderr], [0, ''])
    const flowed = stdout.replace(/\s+/g, ' ')
    for (const [line] of visible(tool.commands).flatMap(({ examples }) => examples)) {
      t.ok(flowed.includes(line.replace(/\s+/g, ' ').replaceAll('…', '...')), line)
    }
  }
})
