// Shows both jobs in a scratch repository, with the built commands, and checks what it shows.
import assert from 'node:assert/strict'
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join, relative } from 'node:path'
import { execaSync } from 'execa'
import colours from 'picocolors'

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'hop-demo-')))
const root = join(scratch, 'shop')
const bin = join(import.meta.dirname, '..', 'bin')
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(GIT|HOP)_/.test(name))),
  PATH: `${bin}${delimiter}${process.env.PATH}`,
  HOP_SERVER: process.env.HOP_SERVER,
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
}

const PRICES = `export const tax = 0.2

export function total(net) {
  return net * (1 + tax) + shipping
}

export const shipping = 5
`
const TEST = `import assert from 'node:assert'
import { total } from './src/prices.mjs'
assert(total(100) > 100)
console.log('prices add up')
`

try {
  createProject()
  showRollback()
  showLanding()
  heading('To use them on your own repositories')
  console.log(`export PATH="${bin}:$PATH"`)
} finally {
  execaSync('git', ['hop', 'server', 'stop'], { cwd: root, env, extendEnv: false, reject: false })
  rmSync(scratch, { recursive: true, force: true, maxRetries: 10 })
}

function createProject(): void {
  mkdirSync(join(root, 'src'), { recursive: true })
  writeFileSync(join(root, 'src/prices.mjs'), PRICES)
  writeFileSync(join(root, 'test.mjs'), TEST)
  writeFileSync(join(root, '.gitignore'), '.env\n')
  run('git init -q -b main && git config user.name Demo && git config user.email demo@example.com')
  run('git add -A && git commit -q -m "Open the shop"')
}

function showRollback(): void {
  const everything = 'git status --short && ls -A . src && cat .env notes.txt test.mjs src/*'
  heading('git hyperion: a shell wrecks the tree, and it is rolled back')
  show('echo "not committed yet" > notes.txt; echo PORT=8080 > .env')
  show('git hyperion checkpoint -m "before the agent"')
  const before = run(everything)
  show('rm -r src notes.txt .env; echo oops > test.mjs; touch junk; git add -A')
  show('git hyperion status')
  show('git hyperion rollback')
  show('cat notes.txt .env; git status --short')
  assert.equal(run(everything), before)
  run('rm notes.txt')
}

function showLanding(): void {
  heading('git hop: two agents edit one file, and both land')
  const attempts = [
    { agent: 'ada', task: 'Raise the tax to 25%', edit: 's/0.2$/0.25/' },
    { agent: 'bob', task: 'Make shipping free', edit: 's/= 5$/= 0/' },
  ].map((each) => ({ ...each, cwd: show(`git hop begin --agent ${each.agent} "${each.task}"`) }))
  for (const { task, edit, cwd } of attempts) {
    show(`sed '${edit}' src/prices.mjs > new && mv new src/prices.mjs`, cwd)
    show(`git hop land --summary "${task}" -- node test.mjs`, cwd)
  }
  show('git log --oneline; git status --short --branch; grep const src/prices.mjs')
  const landed = readFileSync(join(root, 'src/prices.mjs'), 'utf8')
  assert.equal(landed, PRICES.replace('0.2', '0.25').replace('= 5', '= 0'))
  assert.equal(run('git status --porcelain'), '')
}

function heading(text: string): void {
  console.log(`\n${colours.bold(`# ${text}`)}\n`)
}

/** Returns the first line that the script printed. */
function show(script: string, cwd = root): string {
  console.log(`${colours.dim(`${relative(scratch, cwd)} $`)} ${colours.cyan(script)}`)
  const output = run(`exec 2>&1; ${script}`, cwd)
  if (output) console.log(output)
  return output.split('\n')[0]!
}

function run(script: string, cwd = root): string {
  return execaSync('sh', ['-ec', script], { cwd, env, extendEnv: false, stderr: 'inherit' }).stdout
}
