// Accepts the user's edits in the root as a state of their own.
import type { GitChange } from '../../git/objects/entry.js'
import { editTree } from '../../git/objects/trees.js'
import { CommandError, RefusedError } from '../../system/errors.js'
import { treePathOf } from '../../system/path-argument.js'
import { redact } from '../../system/secrets.js'
import { isWithin, pathText, ROOT, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { type Accepted, acceptInput, type Request } from '../landing/accept-input.js'
import { prepare, staleRoot } from '../landing/prepare.js'
import { toGitChanges } from '../checkout/files/to-git.js'
import { pathsGainingSecrets } from '../landing/gained-secrets.js'
import type { Project } from '../project.js'
import { type Published, unpublished } from '../publication/publish.js'
import { rootDifferences } from '../checkout/edits.js'
import { rootWorktree } from '../checkout/root-worktree.js'
import { readMarker, targetBranch, withAcceptanceLock } from '../store/lineage.js'
import type { State } from '../store/state.js'

const SUMMARY = 'Capture edits made in the checkout'

export interface CaptureOptions {
  /** Files or folders, relative to the caller's directory. By default, every edit. */
  paths?: readonly string[]
  summary?: string
  noVerify?: boolean
}

export interface Captured extends Accepted {
  paths: string[]
}

interface Edits {
  marker: State
  changes: GitChange[]
}

export async function capture(
  project: Project,
  options: CaptureOptions = {},
): Promise<Captured & Published> {
  const branch = targetBranch(project)
  const { repository, caller } = project
  const within = (options.paths ?? []).map((path) => treePathOf(repository.root, caller.cwd, path))
  const edits = await withAcceptanceLock(project, async () => {
    await prepare(project, { branch, intoRoot: true, input: { kind: 'capture' } })
    return freezeEdits(project, within.length > 0 ? within : [ROOT])
  })
  if (edits.changes.length > 0) {
    return unpublished(project, await acceptEdits(project, branch, edits, options))
  }
  throw new CommandError('nothing_to_capture', 'the root has no such edits', {
    next: "see 'git hop status' for the root's edits",
  })
}

/** What `land` does first with `hop.rootEdits=capture`. Undefined if there are no edits. */
export async function captureImplicitly(
  project: Project,
  landing: Request,
): Promise<Captured | undefined> {
  const edits = await withAcceptanceLock(project, async () => {
    const { received } = await prepare(project, landing)
    const edits = await freezeEdits(project, [ROOT])
    // Deliberate work and a stale checkout look the same then, and only the user can tell.
    if (edits.changes.length > 0 && edits.marker.id !== received.id) {
      throw staleRoot(edits.changes.map(({ path }) => path))
    }
    return edits
  })
  if (edits.changes.length === 0) return undefined
  return acceptEdits(project, landing.branch, edits, { noVerify: landing.noVerify })
}

/** Needs the acceptance lock, or another landing's half-written files would pass for edits. */
async function freezeEdits(project: Project, within: readonly TreePath[]): Promise<Edits> {
  const marker = readMarker(project)!
  const differences = await rootDifferences(project, marker.tree)
  const chosen = differences.filter(({ path }) => within.some((top) => isWithin(path, top)))
  return { marker, changes: await toGitChanges(rootWorktree(project), chosen, { store: true }) }
}

async function acceptEdits(
  project: Project,
  branch: string,
  { marker, changes }: Edits,
  { summary = SUMMARY, noVerify }: CaptureOptions,
): Promise<Captured> {
  await refuseSecrets(project, changes)
  const tree = await editTree(project.repository, marker.tree, changes)
  const accepted = await acceptInput(project, {
    branch,
    input: { kind: 'capture', baseTree: marker.tree, tree, state: marker.id },
    labels: { summary: await redact(summary) },
    intoRoot: true,
    noVerify,
  })
  return { ...accepted, paths: changes.map(({ path }) => pathText(path)) }
}

async function refuseSecrets({ repository }: Project, changes: GitChange[]): Promise<void> {
  const paths = await pathsGainingSecrets(repository, changes)
  if (paths.length === 0) return
  throw new RefusedError('secret_detected', `a credential seems to be in ${quoteList(paths)}`, {
    next: "remove it or ignore the file, or name the other paths: 'git hop capture -- PATH'",
    data: { paths },
  })
}
