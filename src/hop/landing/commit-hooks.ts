// Runs the hooks of `git commit` in an integration worktree, which holds the commit's tree, staged.
// They get a private Git directory, so that they see the branch and can move no real ref.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { authorVariables, cleanMessage } from '../../git/objects/commits.js'
import { withPrivateGitDir } from '../../git/private-git-dir.js'
import type { Repository } from '../../git/repository/repository.js'
import { CheckFailedError } from '../../system/errors.js'
import { pathText } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { type Borrowed, withBorrowedWorktree } from '../checks/borrowed-worktree.js'
import type { Project } from '../project.js'
import type { CommandRun, Evidence } from '../store/evidence.js'
import type { State } from '../store/state-format.js'
import { isUnborn } from '../store/unborn.js'
import { describeFailure, hasHook, outputToShow, runHook } from '../workspaces/git-hooks.js'
import { editsIn } from '../workspaces/pool/move.js'
import { treeStagedByHook } from './staged-by-hook.js'

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'] as const

type HookName = (typeof COMMIT_HOOKS)[number]

/** Where hooks run: on `branch`, which is at `head`, with `tree` staged. */
interface HookPosition {
  /** A full ref name. */
  branch: string
  head: Pick<State, 'commit' | 'tree'>
  /** The commits that are being merged. */
  merged?: readonly string[]
  tree: string
  /** The attempt whose variables and dependencies to use. */
  attemptId?: string | null
}

export interface DraftCommit extends HookPosition {
  message: string
  /** The state that a failed hook's evidence is stored for. */
  stateId?: string
  noVerify?: boolean
}

/** A commit as the hooks left it. */
export interface HookedCommit {
  tree: string
  message: string
  notes: string[]
}

interface HookRunner {
  borrowed: Borrowed
  /** The worktree with its private Git directory. */
  repository: Repository
  run(name: HookName, ...args: string[]): Promise<CommandRun | undefined>
}

/** The hooks that a commit of `tree` on top of `parentTree` would run. */
export async function installedHooks(
  project: Project,
  parentTree: string,
  tree: string,
): Promise<HookName[]> {
  const found = await Promise.all(
    COMMIT_HOOKS.map((name) => hasHook(project, name, parentTree, tree)),
  )
  return COMMIT_HOOKS.filter((_name, index) => found[index])
}

/** Runs the hooks that come before a commit. A failure is thrown as a CheckFailedError. */
export async function passCommitHooks(project: Project, draft: DraftCommit): Promise<HookedCommit> {
  const installed = await installedHooks(project, draft.head.tree, draft.tree)
  const hooks = installed.filter((name) =>
    draft.noVerify ? name === 'prepare-commit-msg' : name !== 'post-commit',
  )
  const hooked =
    hooks.length === 0
      ? { tree: draft.tree, message: draft.message, notes: [] }
      : await withHookRunner(project, draft, (runner) => runInOrder(project, runner, hooks, draft))
  return { ...hooked, message: await finalMessage(project, hooked.message) }
}

/** Runs `post-commit` for a commit that is on its branch. As with Git, a failure undoes nothing. */
export async function runPostCommit(
  project: Project,
  position: Omit<HookPosition, 'tree'>,
): Promise<string[]> {
  const { notes } = await withHookRunner(
    project,
    { ...position, tree: position.head.tree },
    async (runner) => {
      const run = await runner.run('post-commit')
      return { notes: run?.exitCode ? [describeFailure('post-commit', run)] : [] }
    },
  )
  return notes
}

async function withHookRunner<Result extends { notes: string[] }>(
  project: Project,
  { branch, head, merged = [], tree, attemptId }: HookPosition,
  use: (runner: HookRunner) => Promise<Result>,
): Promise<Result> {
  const wanted = { kind: 'integration' as const, head: head.commit, tree, attemptId }
  const parents = isUnborn(head.commit) ? [] : [head.commit, ...merged]
  const author = await authorVariables(project.repository)
  return withBorrowedWorktree(project, wanted, async (borrowed) => {
    const worktree = borrowed.open.repository
    const env = { ...borrowed.env, ...author, GIT_EDITOR: ':' }
    const run: HookRunner['run'] = (...argv) => runHook(project, worktree.root, argv, env)
    const { result, droppedRefs } = await withPrivateGitDir(
      project.repository,
      worktree,
      { branch, parents },
      (repository) => use({ borrowed, repository, run }),
    )
    if (droppedRefs.length > 0)
      result.notes.push(`a hook wrote ${quoteList(droppedRefs)}; a landing keeps no such change`)
    return result
  })
}

async function runInOrder(
  project: Project,
  runner: HookRunner,
  hooks: readonly HookName[],
  draft: DraftCommit,
): Promise<HookedCommit> {
  const { borrowed, repository } = runner
  const pass = async (name: HookName, ...args: string[]): Promise<boolean> => {
    const run = hooks.includes(name) ? await runner.run(name, ...args) : undefined
    if (!run?.exitCode) return run !== undefined
    const subject = { stateId: draft.stateId ?? null, tree: draft.tree, argv: [name] }
    throw hookFailed(await project.evidence.add({ ...run, ...subject }), borrowed.notes)
  }
  const tree = (await pass('pre-commit'))
    ? await treeStagedByHook(project, borrowed, repository)
    : draft.tree

  const messageFile = join(repository.gitDir, 'COMMIT_EDITMSG')
  const isVerbatim = cleanupMode(project) === 'verbatim'
  const tidied = isVerbatim ? draft.message : await cleanMessage(project.repository, draft.message)
  writeFileSync(messageFile, tidied)
  await pass('prepare-commit-msg', messageFile, 'message')
  await pass('commit-msg', messageFile)

  const unstaged = (await editsIn(borrowed.open, tree)).filter(({ before }) => before)
  const paths = quoteList(unstaged.map(({ path }) => pathText(path)))
  const notes = unstaged.length > 0 ? [`a hook changed ${paths} and did not stage that`] : []
  return { tree, message: readFileSync(messageFile, 'utf8'), notes }
}

/** The message as `git commit -m` would clean it up. */
async function finalMessage(project: Project, message: string): Promise<string> {
  const mode = cleanupMode(project)
  const cleaned =
    mode === 'verbatim'
      ? message
      : await cleanMessage(project.repository, message, { stripsComments: mode === 'strip' })
  if (cleaned.trim() && !cleaned.startsWith('Hop-State: ')) return cleaned
  throw new CheckFailedError('empty_message', 'nothing is left of the commit message', {
    next: "give a summary that neither a hook nor 'commit.cleanup' removes",
  })
}

function cleanupMode({ config }: Project): string {
  return config.choice('commit.cleanup', ['default', 'whitespace', 'scissors', 'strip', 'verbatim'])
}

function hookFailed(evidence: Evidence, notes: readonly string[]): CheckFailedError {
  const { command, exitCode } = evidence
  const hook = command[0]!
  const skip = hook === 'prepare-commit-msg' ? '' : ', or skip the hooks with --no-verify'
  const message = [describeFailure(hook, evidence), ...notes].join('\n')
  return new CheckFailedError('hook_failed', message, {
    next: `fix what it reports and try again${skip}`,
    data: { hook, exitCode, output: outputToShow(evidence), evidence },
  })
}
