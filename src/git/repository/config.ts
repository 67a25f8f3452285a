// Configuration comes from Git itself, which alone knows every form of include. It is kept until
// one of its files, or the part of the environment that shapes it, changes.
import { dirname, join, resolve } from 'node:path'
import { UsageError } from '../../system/errors.js'
import { Recent } from '../../system/recent.js'
import { stampOf } from '../../system/stamp.js'
import type { Repository } from './repository.js'
import { gitText } from './run.js'

const UNITS: Record<string, number> = { '': 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30 }

export class Config {
  /** Keys are as Git prints them. A key with no `=` has the value null. */
  constructor(
    private readonly values: ReadonlyMap<string, (string | null)[]>,
    private readonly home: string,
  ) {}

  keys(): string[] {
    return [...this.values.keys()]
  }

  all(key: string): string[] | undefined {
    return this.values.get(canonical(key))?.map((value) => value ?? '')
  }

  text(key: string): string | undefined {
    return this.all(key)?.at(-1)
  }

  /** With `~/` expanded. */
  path(key: string): string | undefined {
    return this.text(key)?.replace(/^~(?=\/|$)/, () => this.home)
  }

  flag(key: string, fallback: boolean): boolean {
    const value = this.values.get(canonical(key))?.at(-1)
    if (value === undefined) return fallback
    if (value === null || /^(true|yes|on|-?[1-9]\d*)$/i.test(value)) return true
    if (/^(false|no|off|0|)$/i.test(value)) return false
    throw badSetting(key, value, 'true or false')
  }

  /** A whole number, with Git's suffixes k, m and g. */
  number(key: string, fallback: number): number {
    const value = this.text(key)
    if (value === undefined) return fallback
    const [, digits, unit = ''] = /^(\d+)([kmg]?)$/.exec(value.toLowerCase()) ?? []
    if (!digits) throw badSetting(key, value, 'a whole number, such as 500 or 64m')
    return Number(digits) * (UNITS[unit] ?? 1)
  }

  /** One of `choices`; the first is the default. */
  choice<const T extends string>(key: string, choices: readonly [T, ...T[]]): T {
    const value = this.text(key) ?? choices[0]
    if (choices.includes(value as T)) return value as T
    throw badSetting(key, value, `one of ${choices.join(', ')}`)
  }
}

interface Cached {
  config: Config
  files: string[]
  stamps: string
}

const cache = new Recent<Cached>(64)

export async function readConfig(repository: Repository): Promise<Config> {
  const { env, gitDir } = repository
  const shaping = Object.keys(env).filter((name) => name.startsWith('GIT_CONFIG'))
  const key = JSON.stringify([
    gitDir,
    env.HOME,
    env.XDG_CONFIG_HOME,
    shaping.map((n) => [n, env[n]]),
  ])
  const cached = cache.peek(key)
  if (cached && cached.stamps === stampsOf(cached.files)) return cached.config

  const usual = usualFiles(repository)
  const stampsBefore = stampsOf(usual)
  const { config, files } = await askGit(repository)
  const others = files.filter((file) => !usual.includes(file))
  cache.set(key, { config, files: [...usual, ...others], stamps: stampsBefore + stampsOf(others) })
  return config
}

export function isPartialClone(config: Config): boolean {
  return config.keys().some((key) => /^remote\..*\.promisor$|^extensions\.partialclone$/.test(key))
}

/** `$XDG_CONFIG_HOME/git/<name>`. */
export function userGitFile({ env }: Repository, name: string): string {
  return join(env.XDG_CONFIG_HOME || join(env.HOME ?? '/', '.config'), 'git', name)
}

async function askGit(repository: Repository): Promise<{ config: Config; files: string[] }> {
  const listing = await gitText(repository, ['config', '--list', '--show-origin', '-z'], {
    verbatim: true,
  })
  const records = listing.split('\0')
  const home = repository.env.HOME ?? ''
  const values = new Map<string, (string | null)[]>()
  const files = new Set<string>()
  for (let index = 0; index + 1 < records.length; index += 2) {
    const [origin = '', record = ''] = records.slice(index, index + 2)
    const split = record.indexOf('\n')
    const key = split < 0 ? record : record.slice(0, split)
    const value = split < 0 ? null : record.slice(split + 1)
    values.set(key, [...(values.get(key) ?? []), value])
    const file = resolve(repository.root, origin.replace(/^file:/, ''))
    if (origin.startsWith('file:')) files.add(file)
    if (value && /^include(if\..*)?\.path$/.test(key)) {
      files.add(
        resolve(
          dirname(file),
          value.replace(/^~(?=\/)/, () => home),
        ),
      )
    }
    if (key.startsWith('includeif.onbranch:')) files.add(join(repository.gitDir, 'HEAD'))
  }
  return { config: new Config(values, home), files: [...files] }
}

/** Files that count even while they are absent. */
function usualFiles(repository: Repository): string[] {
  const { env, gitDir, commonDir } = repository
  return [
    join(commonDir, 'config'),
    join(gitDir, 'config.worktree'),
    env.GIT_CONFIG_SYSTEM ?? '/etc/gitconfig',
    env.GIT_CONFIG_GLOBAL ?? join(env.HOME ?? '/', '.gitconfig'),
    userGitFile(repository, 'config'),
  ]
}

function stampsOf(files: string[]): string {
  return files.map((file) => `${stampOf(file)};`).join('')
}

/** Section and name are case-blind; a subsection is not. */
function canonical(key: string): string {
  return key.replace(/^[^.]*|[^.]*$/g, (part) => part.toLowerCase())
}

function badSetting(key: string, value: string, wanted: string): UsageError {
  return new UsageError(
    'bad_setting',
    `the setting '${key}' is '${value}', but must be ${wanted}`,
    {
      next: `correct it with 'git config ${key} VALUE'`,
    },
  )
}
