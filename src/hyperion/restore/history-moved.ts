import { diffTrees } from '../../git/diff/tree-listing.js'
import { readHead } from '../../git/refs/read.js'
import { commitBeingApplied, operationUnderWay } from '../../git/repository/operation.js'
import { RefusedError } from '../../system/errors.js'
import { ancestorsOf, type TreePath } from '../../system/tree-path.js'
import type { Hyperion } from '../context.js'
import type { Snapshot } from '../store/snapshot.js'
import type { Scope } from './scopes.js'

/** If files were restored under a later commit, Git would show them as a revert of that commit. */
export async function refuseIfHistoryMoved(
  { repository, store }: Hyperion,
  { kind, target, scope }: { kind: 'rollback' | 'redo'; target: Snapshot; scope?: Scope },
  paths: TreePath[],
): Promise<void> {
  if (scope?.turnCommand && paths.length === 0) return
  const [then, now] = [target.manifest.head.commit, readHead(repository).commit]
  const [began, ended] = [operationUnderWay(repository), target.manifest.operation]
  const command = kind === 'redo' ? 'redo' : (scope?.turnCommand ?? `rollback ${target.id}`)
  const filesOnly = `run 'git hyperion ${command} --files-only' to restore the files and leave HEAD and the index alone`
  if (began !== ended || commitBeingApplied(repository, began) !== target.manifest.applying) {
    const event = began ? `a ${began} has begun` : `a ${ended} has ended`
    throw new RefusedError('operation_changed', `${event} since the checkpoint`, {
      next: began ? `abort the ${began} first, or ${filesOnly}` : filesOnly,
    })
  }
  if (then === now || scope?.turnCommand) return
  if (scope) {
    const { emptyTree } = store.format
    const diff = await diffTrees(repository, then ?? emptyTree, now ?? emptyTree)
    const committed = diff.map(({ path }) => path)
    const [files, directories] = [new Set(committed), new Set(committed.flatMap(ancestorsOf))]
    const isTouched = (path: TreePath): boolean =>
      directories.has(path) || [path, ...ancestorsOf(path)].some((at) => files.has(at))
    if (!paths.some(isTouched)) return
  }
  const [from, to] = [then, now].map((commit) => commit?.slice(0, 12) ?? 'no commit')
  const message = `HEAD has moved since the checkpoint, from ${from} to ${to}`
  throw new RefusedError('head_moved', message, {
    next: then
      ? `${filesOnly}, or first bring HEAD back, as with 'git reset --soft ${from}'`
      : filesOnly,
    data: { from: then, to: now },
  })
}
