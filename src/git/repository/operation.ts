import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { readText } from '../../system/stamp.js'
import type { Location } from './discovery.js'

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
export function operationUnderWay({ gitDir }: Location): Operation | null {
  return OPERATION_MARKERS.find(([file]) => existsSync(`${gitDir}/${file}`))?.[1] ?? null
}

/** What the operation under way is bringing in, which tells one merge from the next. */
export function commitBeingApplied(location: Location, operation: Operation | null): string | null {
  const file = operation && `${operation.replace('-', '_').toUpperCase()}_HEAD`
  return (file && readText(join(location.gitDir, file))?.trim()) ?? null
}
