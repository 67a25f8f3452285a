// Runs a command under supervisor.c, and lets a test decide the fate of each of its writes.
import { execFileSync, spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { constants } from 'node:os'
import { join, relative } from 'node:path'
import { createInterface } from 'node:readline'
import type { Duplex } from 'node:stream'
import { packageRoot, type Place, type Ran } from '../../support/sandbox.js'

/** For tap's `skip`. */
export const unsupported = process.platform !== 'linux' && 'needs the seccomp of Linux'

/** A system call that is about to happen. Paths are relative to the repository. */
export interface Call {
  name: string
  path: string
  /** The new name, for `rename` and `link`. */
  to?: string
}

export type Verdict = 'kill' | keyof typeof constants.errno | undefined | void
export type Strike = (victim: 'command' | 'group') => void
export type Judge = (call: Call, strike: Strike) => Verdict

const KILL = 255
const HANG_MS = 120_000

/** Ends when the command and all that it started have. The judge sees only calls with an effect. */
export function supervise(repo: Place, argv: string[], judge: Judge) {
  // It watches every path that starts with the root's, and so `repo.hop` too.
  const child = spawn(supervisor(), [repo.root, ...argv], {
    cwd: repo.root,
    env: repo.env,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  })
  const ran: Ran & { calls: Call[] } = { status: null, stdout: '', stderr: '', calls: [] }
  child.stdout.on('data', (data) => (ran.stdout += data))
  child.stderr.on('data', (data) => (ran.stderr += data))
  const strike: Strike = (victim) => child.kill(victim === 'command' ? 'SIGUSR1' : 'SIGUSR2')
  const channel = child.stdio[3] as Duplex
  const lines = createInterface(channel).on('error', () => {})
  lines.on('line', (line) => {
    const [name, path, to] = line.split('\0')
    const inRepo = (file: string) => relative(repo.root, file) || '.'
    const call = { name, path: inRepo(path), ...(to ? { to: inRepo(to) } : {}) }
    const counts = hasEffect(name, path)
    const verdict = counts ? judge(call, strike) : undefined
    if (counts && !verdict) ran.calls.push(call)
    channel.write(Buffer.of(verdict === 'kill' ? KILL : verdict ? constants.errno[verdict] : 0))
  })
  return new Promise<typeof ran>((resolve, reject) => {
    const hang = setTimeout(() => {
      strike('group')
      reject(new Error(`'${argv.join(' ')}' hangs`))
    }, HANG_MS)
    child.on('error', reject).on('close', (status) => {
      clearTimeout(hang)
      resolve({ ...ran, status })
    })
  })
}

function hasEffect(name: string, path: string) {
  const find = (file: string) => (fs.existsSync(file) ? fs.statSync(file) : undefined)
  if (name === 'mkdir') return !find(path) && !!find(join(path, '..'))
  if (name === 'create') return !!find(join(path, '..'))
  if (name === 'remove') return !!find(join(path, '..'))?.isDirectory() && isRemovable(path)
  return true
}

function isRemovable(path: string) {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false })
  return !!stats && (!stats.isDirectory() || fs.readdirSync(path).length === 0)
}

let compiled: string | undefined

function supervisor() {
  if (compiled) return compiled
  const source = join(import.meta.dirname, 'supervisor.c')
  const digest = createHash('sha1').update(fs.readFileSync(source)).digest('hex').slice(0, 12)
  const folder = join(packageRoot, '.tap', 'torture')
  const program = join(folder, `supervisor-${digest}`)
  if (!fs.existsSync(program)) {
    fs.mkdirSync(folder, { recursive: true })
    execFileSync('cc', ['-O1', '-o', `${program}.${process.pid}`, source])
    fs.renameSync(`${program}.${process.pid}`, program)
  }
  return (compiled = program)
}
