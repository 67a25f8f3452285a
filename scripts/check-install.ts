// Installs the package as a user would, outside the checkout, from a tarball and from a Git URL, and
// uses each copy. Both hold the last commit. It needs the npm registry, and the native cache spares
// it any compiling.
import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { execaSync } from 'execa'

const checkout = join(import.meta.dirname, '..')
const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'hop-install-')))
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(GIT_|HOP_|npm_|MAN)/.test(name),
)
const otherPrograms = (process.env.PATH ?? '')
  .split(delimiter)
  .filter((folder) => !folder.startsWith(checkout) && !fs.existsSync(join(folder, 'git-hop')))

const SDK_USER = `import { writeFileSync } from 'node:fs'
import { CommandError, HopProject, HyperionWorkspace } from 'git-hop-hyperion'

async function main(): Promise<void> {
  const workspace = new HyperionWorkspace(process.cwd())
  const id: string = await workspace.snapshot({ label: 'before' })
  writeFileSync('junk', '')
  const created: string[] = (await workspace.reconcile(id)).created
  await workspace.rollback(id)
  // @ts-expect-error The types are real ones, so a number is no id.
  void (() => workspace.rollback(1))
  const error = await workspace.rollback('ckpt_none').catch((thrown: unknown) => thrown)
  await workspace.dispose()
  console.log(created.join(), error instanceof CommandError, typeof HopProject)
}
void main()
`

try {
  const clone = join(scratch, 'clone')
  step('pack a fresh clone', () => {
    run(scratch, 'git', 'clone', '-q', checkout, clone)
    run(clone, 'npm', 'pack', '--pack-destination', scratch)
  })
  const tarball = fs.readdirSync(scratch).find((name) => name.endsWith('.tgz')) ?? ''
  fs.rmSync(clone, { recursive: true })
  checkSource('tarball', join(scratch, tarball))
  checkSource('git-url', `git+${pathToFileURL(checkout).href}`)
} finally {
  fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 10 })
}

function checkSource(name: string, source: string): void {
  const prefix = join(scratch, 'prefix')
  const project = join(scratch, name)
  fs.rmSync(prefix, { recursive: true, force: true })
  write(join(project, 'package.json'), '{ "private": true }')
  write(join(project, '.gitignore'), 'node_modules\n')
  const sh = (script: string): string => run(project, 'sh', '-ec', script)
  sh('git init -q -b main; git config user.name A; git config user.email a@example.com')
  sh('echo one > file; git add -A; git commit -qm first')

  step(`${name}: install`, () => run(scratch, 'npm', 'install', '-g', '--prefix', prefix, source))
  try {
    checkCommands(name, sh)
  } finally {
    sh('git hop server stop')
  }
  step(`${name}: the SDK and its types, by import and by require`, () => {
    run(project, 'npm', 'install', source, '@types/node@20')
    for (const file of ['use.mts', 'use.cts']) write(join(project, file), SDK_USER)
    const tsc = join(checkout, 'node_modules', 'typescript', 'bin', 'tsc')
    run(
      project,
      'node',
      tsc,
      '--strict',
      '--module',
      'node16',
      '--target',
      'es2022',
      'use.mts',
      'use.cts',
    )
    assert.equal(sh('node use.mjs; node use.cjs'), 'junk true function\njunk true function')
  })
}

function checkCommands(name: string, sh: (script: string) => string): void {
  step(`${name}: man pages`, () => {
    assert.match(sh('git hop --help'), /GIT-HOP\(1\)/)
    assert.match(sh('git hyperion --help'), /GIT-HYPERION\(1\)/)
  })
  step(`${name}: a rollback and a landing, through aliases`, () => {
    sh(`git config alias.save 'hyperion checkpoint'; git config alias.oops 'hyperion rollback'
      git config alias.finish '!f() { git hyperion checkpoint && git hop land --summary "$1" -- true; }; f'`)
    assert.equal(sh('git save >/dev/null; rm file; git oops >/dev/null; cat file'), 'one')
    sh('cd "$(git hop begin second)"; echo two > file; git finish second')
    assert.equal(sh('cat file; git log -1 --format=%s; git status --porcelain'), 'two\nsecond')
  })
  step(`${name}: hooks, the skill and MCP`, () => {
    sh('git hop hooks install; git hop skill install; git hyperion hooks install --agent claude')
    assert.match(sh('GIT_TRACE=1 git checkout -q -b other 2>&1'), /hooks\/post-checkout/)
    const { hooks } = JSON.parse(sh('cat .claude/settings.local.json'))
    const payload = '{"hook_event_name":"UserPromptSubmit","prompt":"from the agent"}'
    assert.equal(sh(`echo '${payload}' | ${hooks.UserPromptSubmit[0].hooks[0].command}`), '')
    assert.match(sh('git hyperion list'), /from the agent/)
    assert.match(
      sh(`echo '{"jsonrpc":"2.0","id":1,"method":"tools/list"}' | git hop mcp`),
      /"land"/,
    )
  })
}

function step(title: string, action: () => unknown): void {
  const started = Date.now()
  action()
  console.log(`ok ${title} (${Math.round((Date.now() - started) / 1000)} s)`)
}

function run(cwd: string, program: string, ...args: string[]): string {
  const PATH = [join(scratch, 'prefix', 'bin'), ...otherPrograms].join(delimiter)
  const env = { ...Object.fromEntries(inherited), PATH, GIT_CONFIG_GLOBAL: '/dev/null' }
  return execaSync(program, args, { cwd, env, extendEnv: false }).stdout
}

function write(file: string, content: string): void {
  fs.mkdirSync(dirname(file), { recursive: true })
  fs.writeFileSync(file, content)
}
