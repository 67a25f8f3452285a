import * as fs from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { execaSync } from 'execa'

export const checkout = join(import.meta.dirname, '..', '..')

const WITHHELD =
  /^(node|npm|npx|git-hop|git-hyperion|g?make|python.*|(.*-)?(cc|c\+\+|gcc|g\+\+|clang\+*|ld)(-\d+)?)$/

/** A user's machine: one Node and one npm at a time, a global prefix of its own, and no compiler. */
export class Machine {
  readonly prefix: string
  private readonly programs: string
  private readonly repositories: string[] = []

  constructor(private readonly folder: string) {
    this.prefix = join(folder, 'prefix')
    this.programs = join(folder, 'programs')
    fs.mkdirSync(this.programs, { recursive: true })
    for (const from of (process.env.PATH ?? '').split(delimiter).reverse()) {
      if (from.startsWith(checkout) || !fs.existsSync(from)) continue
      for (const name of fs.readdirSync(from)) {
        if (!WITHHELD.test(name)) this.link(name, join(from, name))
      }
    }
  }

  /** Returns the versions of both. */
  switchTo(node: string, npm = join(dirname(node), 'npm')): string {
    this.link('node', node)
    this.link('npm', npm)
    return this.sh(this.folder, 'echo "Node $(node -p process.versions.node), npm $(npm -v)"')
  }

  installGlobally(...args: string[]): void {
    this.run(this.folder, 'npm', 'install', '-g', '--prefix', this.prefix, ...args)
  }

  newRepository(): string {
    const root = fs.mkdtempSync(join(this.folder, 'project-'))
    this.sh(
      root,
      `git init -q -b main; git config user.name A; git config user.email a@example.com
      echo '{ "private": true }' > package.json; echo node_modules > .gitignore
      echo one > file; echo one > README.md; git add -A; git commit -qm first`,
    )
    this.repositories.push(root)
    return root
  }

  stopServers(): void {
    for (const root of this.repositories) this.sh(root, 'git hop server stop || true')
  }

  sh(cwd: string, script: string): string {
    return this.run(cwd, 'sh', '-ec', script)
  }

  run(cwd: string, program: string, ...args: string[]): string {
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(GIT_|HOP_|npm_|MAN)/.test(name),
    )
    const PATH = [join(this.prefix, 'bin'), this.programs].join(delimiter)
    const env = { ...Object.fromEntries(inherited), PATH, GIT_CONFIG_GLOBAL: '/dev/null' }
    return execaSync(program, args, { cwd, env, extendEnv: false }).stdout
  }

  private link(name: string, target: string): void {
    fs.rmSync(join(this.programs, name), { force: true })
    fs.symlinkSync(target, join(this.programs, name))
  }
}

/** Returns the seconds that `action` took. */
export function step(title: string, action: () => unknown): number {
  const started = Date.now()
  action()
  const seconds = Math.round((Date.now() - started) / 1000)
  console.log(`ok ${title} (${seconds} s)`)
  return seconds
}
