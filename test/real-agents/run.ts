// `npm run test:agents [-- AGENT...]`: installs the real agents, and runs the scenarios for each.
//
// The agents run only under bubblewrap: as an ordinary user, in PID and network namespaces that hold
// just the scripted model's loopback, with an emptied environment, and able to write only scratch.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { packageRoot } from '../support/sandbox.js'
import { isRoot, NOBODY } from '../torture/harness/nobody.js'
import { PROGRAMS } from './programs.js'

const TOOLS = ['bwrap', 'socat', 'rg', 'tmux']
// Root's own cache is closed to the user as whom the agents then run.
const cacheHome = isRoot ? '/var/cache' : process.env.XDG_CACHE_HOME || join(homedir(), '.cache')
const cache = join(cacheHome, 'git-hop-hyperion', 'agents')

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PROGRAMS)
const unknown = names.find((name) => !(name in PROGRAMS))
if (unknown) fail(`'${unknown}' is not one of ${Object.keys(PROGRAMS).join(', ')}`)
if (process.platform !== 'linux') fail('the agents are isolated by namespaces, so this needs Linux')
if (TOOLS.some((tool) => spawnSync(tool, ['-V']).error))
  fail('install bubblewrap, socat, ripgrep and tmux first')

install()
const failed = names.filter((name) => !runIsolated(name))
if (failed.length > 0) fail(`failed: ${failed.join(', ')}`)

function install() {
  const missing = Object.values(PROGRAMS).filter(({ packageName, version }) => {
    const manifest = join(cache, 'node_modules', packageName, 'package.json')
    return (
      !fs.existsSync(manifest) || JSON.parse(`${fs.readFileSync(manifest)}`).version !== version
    )
  })
  if (missing.length === 0) return
  fs.mkdirSync(cache, { recursive: true })
  const specs = missing.map(({ packageName, version }) => `${packageName}@${version}`)
  const args = ['install', '--prefix', cache, '--ignore-scripts', '--save-exact', ...specs]
  if (spawnSync('npm', args, { stdio: 'inherit' }).status !== 0) fail('cannot install the agents')
}

function runIsolated(name: string) {
  // Not in /tmp, which Codex's sandbox can always write.
  const scratch = fs.mkdtempSync('/var/tmp/hop-agents-')
  if (isRoot) fs.chownSync(scratch, NOBODY, NOBODY)
  // Gemini CLI's sandbox hides /tmp, where the checkout may be.
  const checkout = join(scratch, 'package')
  const readable = [cache, dirname(dirname(process.execPath))]
  const isolation = [
    ['--unshare-net', '--unshare-pid', '--unshare-ipc', '--die-with-parent', '--new-session'],
    ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ['/tmp', '/run', '/home'].flatMap((hidden) => ['--tmpfs', hidden]),
    readable.flatMap((folder) => ['--ro-bind', folder, folder]),
    ['--bind', scratch, scratch, '--ro-bind', packageRoot, checkout, '--chdir', checkout],
  ].flat()
  const scenarios = 'test/real-agents/scenarios.ts'
  const env = {
    PATH: '/usr/local/bin:/usr/bin:/bin',
    HOME: scratch,
    TMPDIR: scratch,
    TAP_TIMEOUT: '1200',
    ...(process.env.TAP_GREP ? { TAP_GREP: process.env.TAP_GREP } : {}),
  }
  const { status } = spawnSync(
    'bwrap',
    [...isolation, process.execPath, '--import=tsx', scenarios, name, join(cache, 'node_modules')],
    { env, stdio: ['ignore', 'inherit', 'inherit'], ...(isRoot && { uid: NOBODY, gid: NOBODY }) },
  )
  fs.rmSync(scratch, { recursive: true, force: true })
  return status === 0
}

function fail(message: string): never {
  console.error(`test:agents: ${message}`)
  process.exit(1)
}
