import { statSync } from 'node:fs'
import { relative } from 'node:path'
import { CommandError } from '../../system/errors.js'
import { Recent } from '../../system/recent.js'
import { readIfPresent, stampOf } from '../../system/stamp.js'
import { type Environment, type Location, locateRepository } from './discovery.js'
import { gitSync } from './run-sync.js'

/** Who is asking, and from where. */
export interface Caller {
  cwd: string
  env: Environment
  /** True in the resident server, which may run none of the user's programs. */
  resident?: boolean
}

/** One working tree, as one caller sees it. Plain data. */
export interface Repository extends Location {
  /** The caller's environment, without the variables that select a repository. */
  env: Environment
  resident: boolean
}

const SELECTS_A_REPOSITORY = [
  'GIT_DIR',
  'GIT_WORK_TREE',
  'GIT_COMMON_DIR',
  'GIT_INDEX_FILE',
  'GIT_OBJECT_DIRECTORY',
  'GIT_ALTERNATE_OBJECT_DIRECTORIES',
  'GIT_QUARANTINE_PATH',
  'GIT_IMPLICIT_WORK_TREE',
  'GIT_PREFIX',
  'GIT_CONFIG',
]

const UNSUPPORTED: [extension: string, value: string, next: string][] = [
  ['objectformat', 'sha256', 'use a SHA-1 repository'],
  ['refstorage', 'reftable', "convert it with 'git refs migrate --ref-format=files'"],
  ['relativeworktrees', 'true', "run 'git worktree repair --no-relative-paths' and unset it"],
]

const answers = new Recent<string>(64)

/** Finds the caller's repository, and refuses one that is not supported. Writes nothing. */
export function openRepository({ cwd, env, resident = false }: Caller): Repository {
  const location = locateRepository(cwd, env)
  if (!location) {
    throw new CommandError('not_a_repository', `'${cwd}' is not in a Git working tree`, {
      next: "change to a repository's working tree, or run 'git init'",
    })
  }
  for (const [extension, value, next] of UNSUPPORTED) {
    if (extensionOf(location, extension, env) !== value) continue
    const message = `the repository at '${location.root}' uses extensions.${extension}=${value}, which is not supported`
    throw new CommandError('unsupported_repository', message, { next })
  }
  const root = needsGitToFindRoot(location) ? rootByGit(location, { cwd, env }) : location.root
  const cleaned = { ...env }
  for (const name of SELECTS_A_REPOSITORY) if (name in cleaned) cleaned[name] = undefined
  return { ...location, root, env: cleaned, resident }
}

export function usesSha256(location: Location): boolean {
  return extensionOf(location, 'objectformat', process.env) === 'sha256'
}

/** Git is asked only if the config has the name in it at all, so that most commands start no Git. */
function extensionOf({ commonDir }: Location, name: string, env: Environment): string {
  const file = `${commonDir}/config`
  if (!readIfPresent(file)?.toString().toLowerCase().includes(name)) return ''
  const args = ['config', '--file', file, `extensions.${name}`]
  return answers.get([...args, stampOf(file)].join(), () => gitSync(args, env) ?? '')
}

/**
 * Git decides whether to trust another user's repository. It also decides what core.bare and
 * core.worktree mean, unless they are written just as it writes them for an ordinary checkout.
 */
function needsGitToFindRoot({ root, gitDir }: Location): boolean {
  if ([root, gitDir].some((path) => statSync(path).uid !== process.geteuid?.())) return true
  const ordinary = ['bare = false', `worktree = ${relative(gitDir, root)}`]
  const text = configFiles(gitDir).map(readIfPresent).join('\n')
  const mentions = text.match(/(?<=^|\])[ \t]*(bare|worktree)\b.*/gim) ?? []
  return mentions.some((line) => !ordinary.includes(line.trim()))
}

function rootByGit({ root, gitDir }: Location, { cwd, env }: Caller): string {
  const key = [root, gitDir, env.GIT_DIR, env.GIT_WORK_TREE, ...configFiles(gitDir).map(stampOf)]
  return answers.get(key.join(), () => {
    if (gitSync(['rev-parse', '--is-bare-repository'], env, cwd) === 'false')
      return gitSync(['rev-parse', '--show-toplevel'], env, cwd)!
    throw new CommandError('not_a_repository', `'${gitDir}' is a bare repository`, {
      next: 'change to one of its working trees',
    })
  })
}

function configFiles(gitDir: string): string[] {
  return [`${gitDir}/config`, `${gitDir}/config.worktree`]
}
