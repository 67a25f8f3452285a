// check-install [--tarball FILE] [--npm NPM] [NODE...]
// Installs the last commit as a user would, with no compiler, and uses each copy. One tarball serves
// every NODE in turn. Then the first NODE installs from a Git URL. With --npm, that npm does both
// kinds of install as well, on the last NODE. With --tarball, only that file is installed.
import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { parseArgs } from 'node:util'
import { execaSync } from 'execa'
import { checkout, Machine, step } from './check-install/machine.js'
import { useAfterSwitch, useCommands, useSdk } from './check-install/uses.js'

const MOST_SECONDS = 30
const GIT_URL = ['--allow-git=all', '--install-links', `git+${pathToFileURL(checkout).href}`]

const { values, positionals } = parseArgs({
  options: { npm: { type: 'string' }, tarball: { type: 'string' } },
  allowPositionals: true,
})
const [firstNode = process.execPath, ...otherNodes] = positionals.map((node) => resolve(node))
const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'hop-install-')))

try {
  const tarball = values.tarball ? resolve(values.tarball) : pack()
  onNewMachine((machine) => checkTarball(machine, tarball))
  if (!values.tarball) checkInstall('Git URL', GIT_URL, firstNode)
  if (values.npm) {
    const node = otherNodes.at(-1) ?? firstNode
    checkInstall('tarball', [tarball], node, resolve(values.npm))
    if (!values.tarball) checkInstall('Git URL', GIT_URL, node, resolve(values.npm))
  }
} finally {
  fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 10 })
}

function pack(): string {
  step('pack a fresh clone', () => {
    execaSync('git', ['clone', '-q', checkout, 'clone'], { cwd: scratch })
    execaSync('npm', ['pack', '--pack-destination', scratch], { cwd: join(scratch, 'clone') })
  })
  return join(scratch, fs.readdirSync(scratch).find((name) => name.endsWith('.tgz')) ?? '')
}

function checkTarball(machine: Machine, tarball: string): void {
  const installer = machine.switchTo(firstNode)
  const seconds = step(`tarball, ${installer}: install with --ignore-scripts`, () =>
    machine.installGlobally('--ignore-scripts', tarball),
  )
  assert(seconds < MOST_SECONDS, `the install took more than ${MOST_SECONDS} s`)
  const dependent = machine.newRepository()
  machine.run(dependent, 'npm', 'install', '--ignore-scripts', tarball, '@types/node@20')

  let previous: string | undefined
  for (const node of [firstNode, ...otherNodes]) {
    const name = `tarball, ${machine.switchTo(node)}`
    if (previous) useAfterSwitch(name, machine, previous)
    previous = useCommands(name, machine)
    useSdk(name, machine, dependent)
  }
  if (previous && otherNodes.length > 0) {
    useAfterSwitch(`tarball, ${machine.switchTo(firstNode)}`, machine, previous)
  }
}

/** With whatever scripts that npm runs by default. */
function checkInstall(source: string, args: string[], node: string, npm?: string): void {
  onNewMachine((machine) => {
    const name = `${source}, ${machine.switchTo(node, npm)}`
    step(`${name}: install`, () => machine.installGlobally(...args))
    useCommands(name, machine)
    const dependent = machine.newRepository()
    const installed = join(machine.prefix, 'lib', 'node_modules', 'git-hop-hyperion')
    machine.run(dependent, 'npm', 'install', '@types/node@20')
    fs.symlinkSync(installed, join(dependent, 'node_modules', 'git-hop-hyperion'))
    useSdk(name, machine, dependent)
  })
}

function onNewMachine(check: (machine: Machine) => void): void {
  const machine = new Machine(fs.mkdtempSync(join(scratch, 'machine-')))
  try {
    check(machine)
  } finally {
    machine.stopServers()
  }
}
