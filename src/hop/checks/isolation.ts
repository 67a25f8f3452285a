// Refuses a check whose imports would reach the root's sources, and not those that it is to test.
import { type Dirent, existsSync, readdirSync, realpathSync } from 'node:fs'
import { basename, dirname, isAbsolute, join } from 'node:path'
import type { Environment } from '../../git/repository/discovery.js'
import { RefusedError } from '../../system/errors.js'
import { isInside } from '../../system/folder.js'
import { readIfPresent } from '../../system/read-file.js'
import type { TreePath } from '../../system/tree-path.js'
import type { Project } from '../project.js'
import { installCommand, lockFilesOf } from '../workspaces/dependencies/installation.js'

const EDITABLE_INSTALL = /\.pth$|\.egg-link$|^__editable__.*\.py$/
const WITH_PIP = 'python3 -m venv .venv && .venv/bin/pip install -e .'

export function refuseIfImportsReachRoot(
  project: Project,
  worktree: string,
  env: Environment,
  [program = '']: readonly string[],
): void {
  const { root } = project.repository
  const link = worktree.startsWith(`${root}/`) ? unshadowedLink(root, worktree) : undefined
  if (link) {
    const next = 'git config hop.workspaceRoot ~/hop-trees'
    throw refusal(`Node would find '${link}', which this worktree lacks`, link, next)
  }
  // The attempts' workspaces lie in the root, or in the same home as this worktree.
  const checkouts = [root, dirname(dirname(worktree))]
  const install = pythonPrefixes(root, worktree, env, program)
    .flatMap(sitePackages)
    .flatMap((folder) => namesIn(folder).map((name) => join(folder, name)))
    .find(
      (file) =>
        EDITABLE_INSTALL.test(basename(file)) &&
        checkouts.some((top) => leadsInto(file, top, worktree)),
    )
  if (install) {
    const venv = '.venv' as TreePath
    const setup = lockFilesOf(worktree, venv).length > 0 ? installCommand(worktree, venv) : WITH_PIP
    const next = `git config hop.setup '${setup}'`
    throw refusal(`'${install}' is an editable install of another checkout`, install, next)
  }
}

/**
 * A monorepo package that the root's `node_modules` links to, and the worktree's lacks. Node would
 * look in the parent folders, and find the root's.
 */
function unshadowedLink(root: string, worktree: string): string | undefined {
  const modules = join(root, 'node_modules')
  const linksIn = (scope: string): string[] =>
    entriesOf(join(modules, scope)).flatMap((entry) => {
      if (entry.isSymbolicLink()) return [join(scope, entry.name)]
      return !scope && entry.name.startsWith('@') ? linksIn(entry.name) : []
    })
  const name = linksIn('').find((each) => {
    if (existsSync(join(worktree, 'node_modules', each, 'package.json'))) return false
    if (!existsSync(join(modules, each, 'package.json'))) return false
    const target = realpathSync(join(modules, each))
    return isInside(target, root) && !`${target.slice(root.length)}/`.includes('/node_modules/')
  })
  return name && join(modules, name)
}

/** The Python environments that the command may use. */
function pythonPrefixes(
  root: string,
  worktree: string,
  env: Environment,
  program: string,
): string[] {
  const named = isAbsolute(program) ? [dirname(dirname(program))] : []
  if (existsSync(join(worktree, '.venv'))) return [join(worktree, '.venv'), ...named]
  const onPath = (env.PATH ?? '').split(':').find((bin) => existsSync(join(bin, 'python3')))
  const prefixes = [env.VIRTUAL_ENV, env.CONDA_PREFIX, onPath && dirname(onPath), '/usr/local']
  const own = [join(root, '.venv'), join(root, 'venv'), env.HOME && join(env.HOME, '.local')]
  return [...new Set([...named, ...prefixes, ...own])].filter((each): each is string => !!each)
}

function sitePackages(prefix: string): string[] {
  return namesIn(join(prefix, 'lib'))
    .filter((name) => /^(python|pypy)\d/.test(name))
    .flatMap((name) =>
      ['site', 'dist'].map((kind) => join(prefix, 'lib', name, `${kind}-packages`)),
    )
}

function leadsInto(file: string, root: string, worktree: string): boolean {
  const text = (readIfPresent(file)?.toString() ?? '').replaceAll(worktree, '')
  return text
    .split(root)
    .slice(1)
    .some((rest) => /^($|[\s/'"])/.test(rest))
}

function namesIn(folder: string): string[] {
  return entriesOf(folder).map(({ name }) => name)
}

/** An unreadable folder counts as empty: the check could not import from it either. */
function entriesOf(folder: string): Dirent[] {
  try {
    return existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : []
  } catch {
    return []
  }
}

function refusal(why: string, path: string, setting: string): RefusedError {
  return new RefusedError(
    'imports_reach_root',
    `the check would test your checkout's sources: ${why}`,
    {
      next: `run: ${setting}`,
      data: { path },
    },
  )
}
