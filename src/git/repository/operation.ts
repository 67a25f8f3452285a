import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { readText } from '../../system/read-file.js'
import { askAboutRefs, keepsRefsInFiles, type RefsLocation } from './ref-storage.js'

export type Operation = 'merge' | 'rebase' | 'am' | 'cherry-pick' | 'revert' | 'bisect'

const OPERATION_MARKERS: [file: string, Operation][] = [
  ['rebase-merge', 'rebase'],
  ['rebase-apply/applying', 'am'],
  ['rebase-apply', 'rebase'],
  ['MERGE_HEAD', 'merge'],
  ['CHERRY_PICK_HEAD', 'cherry-pick'],
  ['REVERT_HEAD', 'revert'],
  ['sequencer', 'cherry-pick'],
  ['BISECT_LOG', 'bisect'],
]

/** The multi-step Git command that is under way in this worktree, if any. */
export function operationUnderWay(location: RefsLocation): Operation | null {
  const isPresent = (marker: string): boolean =>
    existsSync(join(location.gitDir, marker)) || storedAsRef(location, marker) !== ''
  return OPERATION_MARKERS.find(([marker]) => isPresent(marker))?.[1] ?? null
}

/** What the operation under way is bringing in, which tells one merge from the next. */
export function commitBeingApplied(
  location: RefsLocation,
  operation: Operation | null,
): string | null {
  const file = operation && `${operation.replace('-', '_').toUpperCase()}_HEAD`
  return (
    file && (readText(join(location.gitDir, file))?.trim() ?? (storedAsRef(location, file) || null))
  )
}

/** The commits of a merge that is yet to be committed. */
export function commitsBeingMerged({ gitDir }: RefsLocation): string[] {
  return readText(join(gitDir, 'MERGE_HEAD'))?.match(/^\w+/gm) ?? []
}

/** With reftable, these markers are refs and not files. MERGE_HEAD is always a file. */
function storedAsRef(location: RefsLocation, marker: string): string {
  if (!/^(CHERRY_PICK|REVERT|REBASE)_HEAD$/.test(marker) || keepsRefsInFiles(location)) return ''
  return askAboutRefs(location, ['rev-parse', '--quiet', '--verify', marker])
}
