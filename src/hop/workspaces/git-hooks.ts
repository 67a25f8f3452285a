// Finds and runs the repository's Git hooks in one of Hop's worktrees. A hook's file is run
// directly. In a linked worktree Git would give it GIT_DIR, which it does not get in the user's
// checkout, and then a `git init` in its tests would rewrite the repository.
import { accessSync, constants, existsSync } from 'node:fs'
import { isAbsolute, join, posix, resolve } from 'node:path'
import { leafAt } from '../../git/objects/trees.js'
import { readHead } from '../../git/refs/read.js'
import type { Config } from '../../git/repository/config.js'
import type { Environment } from '../../git/repository/discovery.js'
import { objectFormatOf } from '../../git/repository/repository.js'
import { readText } from '../../system/read-file.js'
import { pathFromText } from '../../system/tree-path.js'
import type { Project } from '../project.js'
import type { CommandRun } from '../store/evidence.js'
import type { OpenWorktree } from './pool/pooled-worktree.js'
import { runCaptured } from './provision/captured-run.js'

const MAX_OUTPUT_SHOWN = 8000

/** Husky has one for every hook. It runs the script of its name in the folder above, if any. */
const HUSKY_STUB = /^#!.*\n\. "(\$\(dirname "\$0"\)|\$\{0%\/\*\})\/h"\n?$/

/** It only makes lockable files read-only. */
const LFS_POST_COMMIT = /^#!.*\ncommand -v git-lfs .*\ngit lfs post-commit "\$@"\n?$/

/** Whether a commit of `tree` on top of `parentTree` would run the hook. It needs no worktree. */
export async function hasHook(
  project: Project,
  name: string,
  parentTree: string,
  tree: string,
): Promise<boolean> {
  const { repository, config } = project
  const file = hookFile(project, name)
  const isIn = async (oid: string, path: string): Promise<boolean> =>
    !isAbsolute(path) && !!(await leafAt(repository, oid, pathFromText(path)))
  const willBeThere = async (path: string, test: (file: string) => boolean): Promise<boolean> =>
    (test(resolve(repository.root, path)) && !(await isIn(parentTree, path))) || isIn(tree, path)
  if (isConfigured(config, name) || (await isIn(tree, file))) return true
  if (!(await willBeThere(file, isExecutable))) return false
  // Two tools install hooks that would cost every landing a worktree, and do nothing in it.
  const script = readText(resolve(repository.root, file)) ?? ''
  if (HUSKY_STUB.test(script)) return willBeThere(posix.join(file, '../..', name), existsSync)
  return !LFS_POST_COMMIT.test(script)
}

/** Runs a hook at the top of `worktree`. Undefined if there is no such hook. */
export async function runHook(
  project: Project,
  worktree: string,
  [name, ...args]: readonly [name: string, ...args: string[]],
  env: Environment,
): Promise<CommandRun | undefined> {
  const command = commandFor(project, worktree, name)
  return command && runCaptured(project, worktree, { argv: [...command, ...args], env })
}

/** Runs `post-checkout` as `git worktree add` does. A failure is returned as a note. */
export async function runPostCheckout(
  project: Project,
  { repository }: OpenWorktree,
  env: Environment,
): Promise<string[]> {
  const [none, head] = [objectFormatOf(repository).noObject, readHead(repository).commit!]
  const run = await runHook(project, repository.root, ['post-checkout', none, head, '1'], env)
  return run && run.exitCode !== 0 ? [describeFailure('post-checkout', run)] : []
}

export function describeFailure(name: string, run: Pick<CommandRun, 'output'>): string {
  return `the '${name}' hook failed\n${outputToShow(run)}`.trimEnd()
}

export function outputToShow({ output }: Pick<CommandRun, 'output'>): string {
  return output.trim().slice(-MAX_OUTPUT_SHOWN)
}

/** A relative path starts in the worktree, so that a tracked hook runs as it is there. */
function hookFile({ repository, config }: Project, name: string): string {
  return posix.join(config.path('core.hooksPath') ?? join(repository.commonDir, 'hooks'), name)
}

function commandFor(project: Project, worktree: string, name: string): string[] | undefined {
  // Hooks that are set in the config are left to Git, which alone knows their order.
  if (isConfigured(project.config, name))
    return ['git', 'hook', 'run', '--ignore-missing', name, '--']
  // An untracked hook, as in `.git/hooks` or `../hooks`, exists only relative to the root.
  const found = [worktree, project.repository.root]
    .map((top) => resolve(top, hookFile(project, name)))
    .find(existsSync)
  // As with Git, a file without a `#!` line is a shell script.
  return found && isExecutable(found) ? ['sh', '-c', '"$0" "$@"', found] : undefined
}

function isConfigured(config: Config, name: string): boolean {
  return config
    .keys()
    .some((key) => /^hook\..*\.event$/.test(key) && config.all(key)!.includes(name))
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK)
    return true
  } catch {
    return false
  }
}
