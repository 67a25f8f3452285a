// Configuration comes from Git itself, which alone knows every form of include. It is kept until
// one of its files, or the part of the environment that shapes it, changes.
import { existsSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { UsageError } from '../../system/errors.js'
import { LruCache } from '../../system/lru-cache.js'
import { statStamp } from '../../system/read-file.js'
import { tableLists } from './ref-storage.js'
import { gitDirAsSpelled, type Repository } from './repository.js'
import { gitSync } from './run-sync.js'

const OPTIONAL = ':(optional)'
const UNITS: Record<string, number> = { '': 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30 }

export class Config {
  private readonly expansions = new Map<string, string | undefined>()

  /** Keys are as Git prints them. A key with no `=` has the value null. */
  constructor(
    private readonly values: ReadonlyMap<string, (string | null)[]>,
    private readonly repository: Repository,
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

  /** A path, as Git expands it. A relative one stays relative. */
  path(key: string): string | undefined {
    const value = this.text(key)
    if (value === undefined) return undefined
    if (!value.startsWith(OPTIONAL)) return this.expand(value)
    // Git passes over an optional file that is absent, and an older Git takes the prefix literally.
    const file = resolve(this.repository.root, this.expand(value.slice(OPTIONAL.length)))
    return this.askForPath([key], existsSync(file))
  }

  /** Expands `~/`, `~user/` and `%(prefix)/`. */
  expand(path: string): string {
    if (path.startsWith('~/')) return (this.repository.env.HOME ?? '') + path.slice(1)
    return /^(~|%\()/.test(path) ? this.askForPath(['--default', path, 'hop.never-set'])! : path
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

  /** Has Git expand a path. The answer is cached for as long as `condition` is the same. */
  private askForPath(args: string[], condition?: boolean): string | undefined {
    const { repository, expansions } = this
    const question = [...args, condition].join()
    if (!expansions.has(question)) {
      expansions.set(question, gitConfig(repository, ['--type=path', '--get', ...args]))
    }
    return expansions.get(question)
  }
}

interface Cached {
  config: Config
  files: string[]
  stamps: string
}

const cache = new LruCache<Cached>(64)

export async function readConfig(repository: Repository): Promise<Config> {
  const { env } = repository
  const shaping = Object.keys(env).filter((name) => name.startsWith('GIT_CONFIG'))
  const key = JSON.stringify([
    gitDirAsSpelled(repository),
    env.HOME,
    env.XDG_CONFIG_HOME,
    shaping.map((n) => [n, env[n]]),
  ])
  const cached = cache.peek(key)
  if (cached && cached.stamps === stampsOf(cached.files)) return cached.config

  const usual = usualFiles(repository)
  const stampsBefore = stampsOf(usual)
  const { config, files } = askGit(repository)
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

/** Git is waited for, since loading execa would cost a short command more than all this does. */
function askGit(repository: Repository): { config: Config; files: string[] } {
  const records = gitConfig(repository, ['--list', '--show-origin', '-z'])!.split('\0')

  const values = new Map<string, (string | null)[]>()
  const config = new Config(values, repository)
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
      files.add(resolve(dirname(file), config.expand(value.replace(OPTIONAL, ''))))
    }
    if (key.startsWith('includeif.onbranch:'))
      for (const head of [join(repository.gitDir, 'HEAD'), ...tableLists(repository)])
        files.add(head)
  }
  return { config, files: [...files] }
}

function gitConfig(repository: Repository, args: string[]): string | undefined {
  const place = { GIT_DIR: gitDirAsSpelled(repository), GIT_WORK_TREE: repository.root }
  return gitSync(['config', ...args], { ...repository.env, ...place, LC_ALL: 'C' }, repository.root)
}

/** The config files that are watched even while they are absent, since they may appear. */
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
  return files.map((file) => `${statStamp(file)};`).join('')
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
