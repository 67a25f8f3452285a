// Runs the repository's `pre-commit` and `commit-msg` hooks on a candidate, in its integration
// worktree. A hook's file is run directly. In a linked worktree Git would give it GIT_DIR, which it
// does not get in the user's checkout, and then a `git init` in its tests would rewrite the real
// repository.
import { accessSync, constants, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { isAbsolute, join, posix, resolve } from 'node:path'
import { stagedPaths } from '../../git/index/index-update.js'
import { leafAt } from '../../git/objects/trees.js'
import type { Config } from '../../git/repository/config.js'
import { CheckFailedError } from '../../system/errors.js'
import { pathFromText, pathText } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import type { Borrowed } from '../checks/borrowed-worktree.js'
import type { Project } from '../project.js'
import type { Evidence } from '../store/evidence.js'
import { editsIn } from '../workspaces/pool/move.js'
import { setAside } from '../workspaces/pool/trash.js'
import { runCaptured } from '../workspaces/provision/captured-run.js'

const COMMIT_HOOKS = ['pre-commit', 'commit-msg'] as const
const MAX_OUTPUT_SHOWN = 8000

export interface Hook {
  name: (typeof COMMIT_HOOKS)[number]
  /** A relative path starts in the integration worktree, so that the candidate's hook runs. */
  file: string
}

/** The hooks that a commit of `tree` on top of `parentTree` would run. */
export async function installedHooks(
  { repository, config }: Project,
  parentTree: string,
  tree: string,
): Promise<Hook[]> {
  const folder = config.path('core.hooksPath') ?? join(repository.commonDir, 'hooks')
  const hooks: Hook[] = []
  for (const name of COMMIT_HOOKS) {
    const file = posix.join(folder, name)
    const isIn = async (oid: string): Promise<boolean> =>
      !isAbsolute(file) && !!(await leafAt(repository, oid, pathFromText(file)))
    const inRoot = isExecutable(resolve(repository.root, file)) && !(await isIn(parentTree))
    if (inRoot || isConfigured(config, name) || (await isIn(tree))) hooks.push({ name, file })
  }
  return hooks
}

/** Runs the hooks, and returns the message as they left it. Files that they make are removed. */
export async function runHooks(
  project: Project,
  { open, tree, env }: Borrowed,
  hooks: readonly Hook[],
  { message, stateId }: { message: string; stateId: string | null },
): Promise<string> {
  const { repository } = open
  const messageFile = join(repository.gitDir, 'COMMIT_EDITMSG')
  writeFileSync(messageFile, message)
  const provided = new Set((await editsIn(open, tree)).map(({ path }) => path))
  for (const hook of hooks) {
    const command = commandFor(project, repository.root, hook)
    if (!command) continue
    const argv = [...command, ...(hook.name === 'commit-msg' ? [messageFile] : [])]
    const run = await runCaptured(project, repository.root, {
      argv,
      env: { ...env, GIT_EDITOR: ':' },
    })
    if (run.exitCode === 0) continue
    throw hookFailed(await project.evidence.add({ ...run, stateId, tree, argv: [hook.name] }))
  }

  const [edits, staged] = await Promise.all([editsIn(open, tree), stagedPaths(repository, tree)])
  const rewritten = edits.filter(({ before }) => before).map(({ path }) => path)
  const paths = [...new Set([...rewritten, ...staged])].map(pathText)
  if (paths.length > 0) {
    throw new CheckFailedError('hook_rewrote_files', `a commit hook rewrote ${quoteList(paths)}`, {
      next: 'make the same changes yourself and try again, or skip the hooks with --no-verify',
      data: { paths },
    })
  }
  // Files that the hooks made will not land, so the check must not find them.
  const generated = edits.map(({ path }) => path).filter((path) => !provided.has(path))
  setAside(project, open.row, generated)
  return readFileSync(messageFile, 'utf8')
}

function commandFor(
  project: Project,
  worktree: string,
  { name, file }: Hook,
): string[] | undefined {
  // Hooks that are set in the config are left to Git, which alone knows their order.
  if (isConfigured(project.config, name))
    return ['git', 'hook', 'run', '--ignore-missing', name, '--']
  // An untracked hook, as in `.git/hooks` or `../hooks`, exists only relative to the root.
  const found = [worktree, project.repository.root]
    .map((top) => resolve(top, file))
    .find(existsSync)
  // As with Git, a file without a `#!` line is a shell script.
  return found && isExecutable(found) ? ['sh', '-c', '"$0" "$@"', found] : undefined
}

function isConfigured(config: Config, name: Hook['name']): boolean {
  return config
    .keys()
    .some((key) => /^hook\..*\.event$/.test(key) && config.all(key)!.includes(name))
}

function hookFailed(evidence: Evidence): CheckFailedError {
  const { command, exitCode } = evidence
  const [hook, output] = [command[0], evidence.output.trim().slice(-MAX_OUTPUT_SHOWN)]
  return new CheckFailedError('hook_failed', `the '${hook}' hook failed\n${output}`.trimEnd(), {
    next: 'fix what it reports and try again, or skip the hooks with --no-verify',
    data: { hook, exitCode, output, evidence },
  })
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK)
    return true
  } catch {
    return false
  }
}
