// A sealed place to test in: a private HOME, no outside Git config, the built commands on PATH.
import { spawn, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import processOnSpawn from 'process-on-spawn'
import { ifVisible, procFile } from '../../src/system/process-state.js'

// tap would put its loader into every command that a test starts, which slows and changes them.
processOnSpawn.removeAllListeners()

export const packageRoot = join(import.meta.dirname, '..', '..')

/** With HOP_TEST_VARIANT, test/adapters.test.ts runs other test files in one of these. */
export const VARIANTS = {
  'the git backend': { HOP_BACKEND: 'git' },
  'SHA-256 and reftable': { GIT_DEFAULT_HASH: 'sha256', GIT_DEFAULT_REF_FORMAT: 'reftable' },
}

export interface Ran {
  status: number | null
  stdout: string
  stderr: string
}

export class Sandbox {
  readonly dir = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'hop-test-')))
  readonly env: Record<string, string>

  /** Commands run with HOP_SERVER=off unless `server` is set. */
  constructor(t, { server = false, env = {} } = {}) {
    for (const name of ['home', 'run']) fs.mkdirSync(join(this.dir, name), { mode: 0o700 })
    this.env = {
      PATH: `${join(packageRoot, 'bin')}:${dirname(process.execPath)}:${process.env.PATH}`,
      HOME: join(this.dir, 'home'),
      XDG_RUNTIME_DIR: join(this.dir, 'run'),
      GIT_CONFIG_NOSYSTEM: '1',
      LC_ALL: 'C.UTF-8',
      ...(server ? {} : { HOP_SERVER: 'off' }),
      ...VARIANTS[process.env.HOP_TEST_VARIANT],
      ...env,
    }
    fs.writeFileSync(
      join(this.dir, 'home', '.gitconfig'),
      '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n' +
        '[protocol "file"]\nallow = always\n[gc]\nauto = 0\n[maintenance]\nauto = false\n',
    )
    t.teardown(() => {
      this.killServers()
      this.killProcesses()
      spawnSync('chmod', ['-R', 'u+rwX', this.dir])
      fs.rmSync(this.dir, { recursive: true, force: true, maxRetries: 10 })
    })
  }

  /** A new repository; with `files`, they are its first commit. */
  repo(files?: Record<string, string | Buffer>, name = 'repo') {
    const place = this.at(join(this.dir, name))
    fs.mkdirSync(place.root, { recursive: true })
    place.git('init', '-q')
    if (files) place.write(files).commit('first')
    return place
  }

  at(root: string) {
    return new Place(root, this.env)
  }

  /** SIGKILLs this sandbox's own servers, each by the process id that it recorded. */
  killServers() {
    const run = join(this.dir, 'run')
    for (const name of fs.readdirSync(run, { recursive: true }) as string[]) {
      if (!name.endsWith('.pid')) continue
      try {
        const pid = Number(fs.readFileSync(join(run, name), 'utf8'))
        fs.rmSync(join(run, name))
        if (pid) process.kill(pid, 'SIGKILL')
      } catch (error) {
        if (error.code !== 'ESRCH' && error.code !== 'ENOENT') throw error
      }
    }
  }

  /**
   * SIGKILLs what was started here and still runs, known by this sandbox's own HOME. A detached
   * upkeep process would otherwise write, and start a server, while the sandbox is removed.
   */
  private killProcesses() {
    const home = `HOME=${join(this.dir, 'home')}`
    const running = () =>
      (ifVisible(() => fs.readdirSync('/proc')) ?? [])
        .map(Number)
        .filter((pid) => pid && procFile(pid, 'environ').split('\0').includes(home))
    for (let pids = running(); pids.length > 0; pids = running())
      for (const pid of pids) ifVisible(() => process.kill(pid, 'SIGKILL'))
  }
}

/** A directory to run things in. */
export class Place {
  constructor(
    readonly root: string,
    readonly env: Record<string, string>,
  ) {}

  path(...parts: string[]) {
    return join(this.root, ...parts)
  }

  cd(directory: string) {
    return new Place(directory.startsWith('/') ? directory : this.path(directory), this.env)
  }

  withEnv(env: Record<string, string>) {
    return new Place(this.root, { ...this.env, ...env })
  }

  write(files: Record<string, string | Buffer>) {
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(name)), { recursive: true })
      fs.writeFileSync(this.path(name), content)
    }
    return this
  }

  read(name: string) {
    return fs.readFileSync(this.path(name), 'utf8')
  }

  exists(name: string) {
    return fs.lstatSync(this.path(name), { throwIfNoEntry: false }) !== undefined
  }

  /** Never throws for an exit status. */
  run(program: string, args: string[], input?: string | Buffer): Ran {
    const options = { cwd: this.root, env: this.env, input, maxBuffer: 2 ** 30, timeout: 300_000 }
    const { status, stdout, stderr, error } = spawnSync(program, args, options)
    if (error && error['code'] !== 'EPIPE') throw error
    return { status, stdout: stdout.toString(), stderr: stderr.toString() }
  }

  /** As `run`, without blocking. */
  start(program: string, args: string[]) {
    const child = spawn(program, args, { cwd: this.root, env: this.env })
    const ran: Ran = { status: null, stdout: '', stderr: '' }
    child.stdout.on('data', (data) => (ran.stdout += data))
    child.stderr.on('data', (data) => (ran.stderr += data))
    const done = new Promise<Ran>((resolve) =>
      child.on('close', (status) => resolve({ ...ran, status })),
    )
    return { child, done }
  }

  /** Throws unless it succeeds; returns stdout without the final newline. */
  ok(program: string, args: string[], input?: string | Buffer) {
    const { status, stdout, stderr } = this.run(program, args, input)
    if (status !== 0) throw new Error(`${program} ${args.join(' ')}: ${status}\n${stderr}${stdout}`)
    return stdout.replace(/\n$/, '')
  }

  git(...args: string[]) {
    return this.ok('git', args)
  }

  sh(script: string) {
    return this.ok('bash', ['-euc', script])
  }

  commit(message = 'change') {
    this.git('add', '-A')
    this.git('commit', '-q', '--allow-empty', '-m', message)
    return this.git('rev-parse', 'HEAD')
  }

  /** Runs a command with --json: `{ status, ok, data, error, stderr }`. */
  json(tool: 'hop' | 'hyperion', ...args: string[]) {
    const { status, stdout, stderr } = this.run('git', [tool, '--json', ...args])
    if (!stdout.startsWith('{'))
      throw new Error(`no JSON from ${args.join(' ')}: ${stdout}${stderr}`)
    return { status, stderr, ...JSON.parse(stdout) }
  }

  /** The `data` of a command that must succeed. */
  hop(...args: string[]) {
    return JSON.parse(this.git('hop', '--json', ...args)).data
  }

  hyperion(...args: string[]) {
    return JSON.parse(this.git('hyperion', '--json', ...args)).data
  }

  /** Every path with its type, mode and bytes, leaving out `.git` and the state folders. */
  picture() {
    const seen: Record<string, string> = {}
    const walk = (directory: string) => {
      const bytes = (path: string) =>
        Buffer.concat([Buffer.from(`${this.root}/`), Buffer.from(path, 'latin1')])
      for (const name of fs.readdirSync(bytes(directory), 'latin1')) {
        if (['.git', '.hop', '.hyperion'].includes(name)) continue
        const path = directory + name
        const stats = fs.lstatSync(bytes(path))
        const mode = (stats.mode & 0o7777).toString(8)
        if (stats.isSymbolicLink()) seen[path] = `link ${fs.readlinkSync(bytes(path), 'latin1')}`
        else if (stats.isFile())
          seen[path] = `file ${mode} ${fs.readFileSync(bytes(path), 'latin1')}`
        else seen[path] = stats.isDirectory() ? `directory ${mode}` : 'special'
        if (stats.isDirectory()) walk(`${path}/`)
      }
    }
    walk('')
    return seen
  }
}
