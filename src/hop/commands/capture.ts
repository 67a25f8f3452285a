// Accepts the user's edits in the root as a state of their own.
import type { GitChange } from '../../git/objects/entry.js'
import { editTree } from '../../git/objects/trees.js'
import type { Repository } from '../../git/repository/repository.js'
import { CommandError, RefusedError } from '../../system/errors.js'
import { worktreePathOf } from '../../system/path-argument.js'
import { redact } from '../../system/secrets.js'
import { isWithin, pathText, ROOT, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { targetBranch } from '../checkout/choose-branch.js'
import { rootDifferences } from '../checkout/edits.js'
import { toGitChanges } from '../checkout/files/to-git.js'
import { rootWorktree } from '../checkout/files/worktree.js'
import { readWhileGitIsIdle } from '../checkout/git-at-work.js'
import { RootBusy } from '../checkout/obstacles.js'
import { acceptInput } from '../landing/accept-input.js'
import type { Accepted, AcceptRequest } from '../landing/accept-request.js'
import { pathsGainingSecrets } from '../landing/gained-secrets.js'
import { checkFor, type Gates } from '../landing/pass-checks.js'
import { prepareRoot, staleRoot, withRetryAdvice } from '../landing/prepare-root.js'
import { withAcceptanceLock } from '../locks.js'
import type { Project } from '../project.js'
import { type Published, withPublicationStatus } from '../publication/publish.js'
import type { State } from '../store/state-format.js'

const SUMMARY = 'Capture edits made in the checkout'

export interface CaptureOptions extends Pick<Gates, 'noVerify' | 'onOutput'> {
  /** Files or folders, relative to the caller's directory. By default, every edit. */
  paths?: readonly string[]
  summary?: string
}

export interface Captured extends Accepted {
  paths: string[]
}

interface Edits {
  checkedOut: State
  changes: GitChange[]
}

export async function capture(
  project: Project,
  options: CaptureOptions = {},
): Promise<Captured & Published> {
  const branch = targetBranch(project)
  const { repository, caller } = project
  const within = (options.paths ?? []).map((path) =>
    worktreePathOf(repository.root, caller.cwd, path),
  )
  const edits = await withRootAtRest(project, branch, async () => {
    await prepareRoot(project, { branch, intoRoot: true, input: { kind: 'capture' } })
    return storeEdits(project, within.length > 0 ? within : [ROOT])
  }).catch((error: unknown) => {
    throw withRetryAdvice(error)
  })
  if (edits.changes.length > 0) {
    const gated = { ...options, check: checkFor(project, null) }
    return withPublicationStatus(project, await acceptEdits(project, branch, edits, gated))
  }
  throw new CommandError('nothing_to_capture', 'the root has no such edits', {
    next: "see 'git hop status' for the root's edits",
  })
}

/**
 * What `land` does first with `hop.rootEdits=capture`. Undefined if there are no edits, or the root
 * is busy. The landing's own check covers the edits.
 */
export async function captureImplicitly(
  project: Project,
  landing: AcceptRequest,
): Promise<Captured | undefined> {
  const edits = await withRootAtRest(project, landing.branch, async () => {
    const { onBranch, busy } = await prepareRoot(project, landing)
    if (busy) return undefined
    const edits = await storeEdits(project, [ROOT])
    // While the branch lags behind the files, only the user can tell edits from a stale checkout.
    if (edits.changes.length > 0 && edits.checkedOut.id !== onBranch.id) {
      throw staleRoot(edits.changes.map(({ path }) => path))
    }
    return edits
  }).catch((error: unknown) => {
    if (!(error instanceof RootBusy)) throw error
  })
  if (!edits?.changes.length) return undefined
  return acceptEdits(project, landing.branch, edits, { noVerify: landing.noVerify })
}

/** Files that a landing or a Git command is writing would otherwise pass for edits. */
function withRootAtRest<T>(project: Project, branch: string, read: () => Promise<T>): Promise<T> {
  return withAcceptanceLock(project, () => readWhileGitIsIdle(project.repository, branch, read))
}

async function storeEdits(project: Project, within: readonly TreePath[]): Promise<Edits> {
  const checkedOut = project.lineages.checkedOut()!
  const differences = await rootDifferences(project, checkedOut.tree)
  const chosen = differences.filter(({ path }) => within.some((top) => isWithin(path, top)))
  return { checkedOut, changes: await toGitChanges(rootWorktree(project), chosen, { store: true }) }
}

async function acceptEdits(
  project: Project,
  branch: string,
  { checkedOut, changes }: Edits,
  { summary = SUMMARY, check, noVerify, onOutput }: CaptureOptions & Gates,
): Promise<Captured> {
  await refuseSecrets(project.repository, changes)
  const tree = await editTree(project.repository, checkedOut.tree, changes)
  const accepted = await acceptInput(project, {
    branch,
    input: { kind: 'capture', baseTree: checkedOut.tree, tree, state: checkedOut.id },
    labels: { summary: await redact(summary) },
    intoRoot: true,
    check,
    noVerify,
    onOutput,
  })
  return { ...accepted, paths: changes.map(({ path }) => pathText(path)) }
}

async function refuseSecrets(repository: Repository, changes: GitChange[]): Promise<void> {
  const paths = await pathsGainingSecrets(repository, changes)
  if (paths.length === 0) return
  throw new RefusedError('secret_detected', `a credential seems to be in ${quoteList(paths)}`, {
    next: "remove it or ignore the file, or name the other paths: 'git hop capture -- PATH'",
    data: { paths },
  })
}
