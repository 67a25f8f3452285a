import { statSync } from 'node:fs'
import { CommandError } from '../../system/errors.js'
import { readText } from '../../system/stamp.js'
import { type Environment, type Location, locateRepository } from './discovery.js'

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

const SHA_256 = /^\s*objectformat\s*=\s*"?sha256/im
const UNSUPPORTED: [setting: RegExp, name: string, next: string][] = [
  [SHA_256, 'SHA-256 object ids', 'use a SHA-1 repository'],
  [
    /^\s*refstorage\s*=\s*"?reftable/im,
    'the reftable format',
    "convert it with 'git refs migrate --ref-format=files'",
  ],
  [
    /^\s*relativeworktrees\s*(=\s*"?(true|yes|on|1)"?\s*)?$/im,
    'relativeWorktrees',
    "run 'git worktree repair --no-relative-paths' and unset extensions.relativeWorktrees",
  ],
]

/** Finds the caller's repository, and refuses one that libgit2 cannot open. Writes nothing. */
export function openRepository({ cwd, env, resident = false }: Caller): Repository {
  const location = locateRepository(cwd, env)
  if (!location) {
    throw new CommandError('not_a_repository', `'${cwd}' is not in a Git working tree`, {
      next: "change to a repository's working tree, or run 'git init'",
    })
  }
  const config = configText(location)
  for (const [setting, name, next] of UNSUPPORTED) {
    if (!setting.test(config)) continue
    const message = `the repository at '${location.root}' uses ${name}, which is not supported`
    throw new CommandError('unsupported_repository', message, { next })
  }
  const bare = /^\s*bare\s*=\s*true/im.test(config) && location.gitDir === location.commonDir
  if (bare && !env.GIT_WORK_TREE) {
    throw new CommandError('not_a_repository', `'${location.gitDir}' is a bare repository`, {
      next: 'change to one of its working trees',
    })
  }
  const cleaned = { ...env }
  for (const name of SELECTS_A_REPOSITORY) if (name in cleaned) cleaned[name] = undefined
  const { root, gitDir, commonDir } = location
  return { root, gitDir, commonDir, env: cleaned, resident }
}

export function usesSha256(location: Location): boolean {
  return SHA_256.test(configText(location))
}

/** Whether another user owns the repository, in which case Git decides whether to trust it. */
export function isForeign({ root, gitDir }: Location): boolean {
  return [root, gitDir].some((path) => statSync(path).uid !== process.geteuid?.())
}

function configText({ commonDir }: Location): string {
  return readText(`${commonDir}/config`) ?? ''
}
