// What a user does with an installed copy.
import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { checkout, type Machine, step } from './machine.js'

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

/** Uses the commands in a new repository, and returns its path. */
export function useCommands(name: string, machine: Machine): string {
  const project = machine.newRepository()
  const sh = (script: string): string => machine.sh(project, script)
  step(`${name}: the README's examples`, () => {
    const readme = fs.readFileSync(join(checkout, 'README.md'), 'utf8')
    const blocks = readme.match(/(?<=^```sh\n)[^]*?(?=^```)/gm) ?? []
    sh(blocks.filter((block) => !/^(npm|claude) /m.test(block)).join(''))
    assert.equal(sh('cat README.md; git show HEAD:greeting.txt'), 'one\nhello')
  })
  step(`${name}: man pages`, () => {
    // npm 12 links none, so the manual gives this line for it.
    const linked = fs.existsSync(join(machine.prefix, 'share', 'man'))
    const manPath = `export MANPATH="$(npm root -g --prefix '${machine.prefix}')/git-hop-hyperion/man:"`
    const help = (tool: string): string => sh(`${linked ? '' : manPath}\ngit ${tool} --help`)
    assert.match(help('hop'), /GIT-HOP\(1\)/)
    assert.match(help('hyperion'), /GIT-HYPERION\(1\)/)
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
  return project
}

/** Goes on in a repository that another Node has used, and whose server that Node may still run. */
export function useAfterSwitch(name: string, machine: Machine, project: string): void {
  step(`${name}: after a switch of Node`, () => {
    for (const server of ['', 'git hop server stop']) {
      const sh = (script: string): string => machine.sh(project, script)
      sh('git save; rm file')
      sh(`${server}\ngit oops`)
      sh(`cd "$(git hop begin more)"; echo $$ >> file; git finish more`)
      assert.equal(sh('git log -1 --format=%s; git status --porcelain -uno'), 'more')
      sh('git hop doctor; git hyperion doctor')
    }
  })
}

/** `project` has the package and Node's types in its node_modules. */
export function useSdk(name: string, machine: Machine, project: string): void {
  step(`${name}: the SDK and its types, by import and by require`, () => {
    if (!fs.existsSync(join(project, 'use.mjs'))) {
      const files = ['use.mts', 'use.cts']
      for (const file of files) fs.writeFileSync(join(project, file), SDK_USER)
      const tsc = join(checkout, 'node_modules', 'typescript', 'bin', 'tsc')
      machine.run(
        project,
        'node',
        tsc,
        '--strict',
        '--module',
        'node16',
        '--target',
        'es2022',
        ...files,
      )
    }
    const printed = machine.sh(project, 'node use.mjs; node use.cjs')
    assert.equal(printed, 'junk true function\njunk true function')
  })
}
