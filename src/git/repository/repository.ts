import { existsSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, isAbsolute, relative } from 'node:path'
import { CommandError } from '../../system/errors.js'
import { LruCache } from '../../system/lru-cache.js'
import { readIfPresent, readText, statStamp } from '../../system/read-file.js'
import { type Environment, type Location, locateRepository } from './discovery.js'
import { type ObjectFormat, SHA_1, SHA_256 } from './object-format.js'
import { keepsRefsInFiles, type RefsLocation } from './ref-storage.js'
import { gitSync } from './run-sync.js'

/** Who is asking, and from where. */
export interface Caller {
  cwd: string
  env: Environment
}

/** One working tree, as one caller sees it. Plain data. */
export interface Repository extends Location {
  /** The caller's environment, without the variables that select a repository. */
  env: Environment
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

/** A file in a workspace's Git folder. It holds `gitDirAsSpelled` of the checkout that made it. */
export const SPELLING_FILE = 'hop-spelling'

const answers = new LruCache<string>(64)

/** Finds the caller's repository, and refuses one that is not supported. Writes nothing. */
export function openRepository({ cwd, env }: Caller): Repository {
  const location = locateRepository(cwd, env)
  // Node turns each byte of a path that is not UTF-8 into this character.
  if (!location && cwd.includes('\ufffd')) {
    throw new CommandError('unsupported_repository', `the path '${cwd}' is not UTF-8`, {
      next: 'rename the folders whose names are not, or run the command from one above them',
    })
  }
  if (!location) {
    throw new CommandError('not_a_repository', `'${cwd}' is not in a Git working tree`, {
      next: "change to a repository's working tree, or run 'git init'",
    })
  }
  refuseUnsupported({ ...location, env })
  const root = needsGitToFindRoot(location) ? rootByGit(location, { cwd, env }) : location.root
  const cleaned = { ...env }
  for (const name of SELECTS_A_REPOSITORY) if (name in cleaned) cleaned[name] = undefined
  return { ...location, root, env: cleaned }
}

/** Git is asked only if the config mentions `objectformat`, so most commands start no Git. */
export function objectFormatOf({ commonDir, env = process.env }: RefsLocation): ObjectFormat {
  const file = `${commonDir}/config`
  if (!/objectformat/i.test(readText(file) ?? '')) return SHA_1
  const ask = (): string =>
    gitSync(['config', '--file', file, 'extensions.objectformat'], env) ?? ''
  return answers.get(file + statStamp(file), ask) === SHA_256.name ? SHA_256 : SHA_1
}

/**
 * The Git folder by the path through which the user's shell reached it, symlinks and all. Git matches
 * `includeIf "gitdir:..."` against that path too. A shell that has moved on to a workspace no longer
 * shows that path, so the workspace remembers it.
 */
export function gitDirAsSpelled({ root, gitDir, commonDir, env: { PWD } }: Repository): string {
  if (!PWD || !isAbsolute(PWD)) return gitDir
  if (`${PWD}/`.startsWith(`${root}/`) && !PWD.startsWith(`${root}/.hop/`)) return gitDir
  for (let folder = PWD; folder !== dirname(folder); folder = dirname(folder)) {
    const remembered = readIfPresent(`${commonDir}/worktrees/${basename(folder)}/${SPELLING_FILE}`)
    const spelled = remembered?.toString() ?? `${folder}/.git`
    if (existsSync(spelled) && realpathSync.native(spelled) === gitDir) return spelled
  }
  return gitDir
}

function refuseUnsupported(location: RefsLocation): void {
  if (keepsRefsInFiles(location) || existsSync(`${location.commonDir}/reftable/tables.list`)) return
  const message = `the repository at '${location.root}' keeps its refs outside its Git folder, which is not supported`
  throw new CommandError('unsupported_repository', message, {
    next: "use a clone of it: 'git clone' keeps them inside",
  })
}

/**
 * Git decides whether to trust another user's repository. It also judges core.bare, core.worktree
 * and the extensions, unless they are written just as it writes them for an ordinary checkout.
 */
function needsGitToFindRoot({ root, gitDir }: Location): boolean {
  if ([root, gitDir].some((path) => statSync(path).uid !== process.geteuid?.())) return true
  const ordinary = [
    'bare = false',
    `worktree = ${relative(gitDir, root)}`,
    '[extensions]\n\tworktreeConfig = true',
  ]
  const text = configFiles(gitDir).map(readIfPresent).join('\n')
  const mentions = text.match(/(?<=^|\])[ \t]*(bare|worktree)\b.*|\[extensions\][^[]*/gim) ?? []
  return mentions.some((line) => !ordinary.includes(line.trim()))
}

function rootByGit({ root, gitDir }: Location, { cwd, env }: Caller): string {
  const key = [root, gitDir, env.GIT_DIR, env.GIT_WORK_TREE, ...configFiles(gitDir).map(statStamp)]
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
