import { type FileChange, fileChanges, wholePatch } from '../../git/diff/patches.js'
import { CommandError } from '../../system/errors.js'
import { worktreePathOf } from '../../system/path-argument.js'
import { pathText } from '../../system/tree-path.js'
import { landedTree } from '../attempts/landed.js'
import { selectAttempt, stateNamed } from '../attempts/select.js'
import type { Project } from '../project.js'
import { liveTree } from './live-tree.js'
import { reviewTarget } from './review-target.js'
import { baseTreeOf, callersWorktree } from './select.js'

export interface DiffOptions {
  /** A state, or an attempt for its workspace as it is now. By default, the current attempt. */
  state?: string
  /** The state to compare `state` with. Without it, `state` is compared with its base. */
  to?: string
  paths?: readonly string[]
  /** Leaves the patch empty. */
  stat?: boolean
  /** False only names binary files. Default: true. */
  binary?: boolean
}

export interface Diff<Patch = string> {
  fromTree: string
  toTree: string
  files: FileChange[]
  patch: Patch
}

export async function diff(project: Project, options?: DiffOptions): Promise<Diff> {
  return asText(await exactDiff(project, options))
}

export function asText(exact: Diff<Buffer>): Diff {
  return { ...exact, patch: exact.patch.toString() }
}

/** As `diff`, with the patch as bytes, since files need not be UTF-8. */
export async function exactDiff(
  project: Project,
  options: DiffOptions = {},
): Promise<Diff<Buffer>> {
  const { repository, caller } = project
  const { state, to, stat, binary = true } = options
  const paths = (options.paths ?? []).map(
    (given) => pathText(worktreePathOf(callersWorktree(project).root, caller.cwd, given)) || '.',
  )
  const first = await sideOf(project, state)
  const [fromTree, toTree] =
    to === undefined ? [first.base, first.tree] : [first.tree, (await sideOf(project, to)).tree]
  const [[files], patch] = await Promise.all([
    fileChanges(repository, [[fromTree, toTree]], { paths }),
    stat ? Buffer.alloc(0) : wholePatch(repository, [fromTree, toTree], { paths, binary }),
  ])
  return { fromTree, toTree, files: files!, patch }
}

async function sideOf(project: Project, given?: string): Promise<{ base: string; tree: string }> {
  const state = stateNamed(project, given)
  if (state)
    return { base: baseTreeOf(project, state), tree: project.forgotten.requireContent(state).tree }
  const attempt = selectAttempt(project, given)
  const { branch } = project.forgotten.requireContent(project.states.get(attempt.headId))
  const { tree, problem } = await liveTree(project, attempt)
  const onto = reviewTarget(project, attempt.id)?.branch ?? branch!
  if (!problem) return { base: landedTree(project, attempt, onto), tree }
  throw new CommandError('workspace_unreadable', `cannot read '${attempt.name}': ${problem}`, {
    next: `see its last state with 'git hop diff ${attempt.headId}'`,
  })
}
