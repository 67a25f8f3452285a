import { type Coverage, type CoverageSettings } from '../../worktree/ignore/coverage.js'
import type { Hyperion } from '../session.js'
import { LARGEST_INLINE } from '../store/contents.js'

/** The bytes of the small files that a refresh read, by id. */
export type JustRead = Map<string, Buffer>

export async function refreshTree(
  hyperion: Hyperion,
  rules: Coverage | CoverageSettings,
): Promise<JustRead> {
  const justRead: JustRead = new Map()
  const onContent = (oid: string, bytes: Buffer): unknown =>
    bytes.length <= LARGEST_INLINE && justRead.set(oid, bytes)
  await hyperion.tree().refresh({ rules, scan: hyperion.options.scan, onContent })
  return justRead
}
