import type { Coverage, CoverageSettings } from '../../worktree/ignore/coverage.js'
import type { Hyperion } from '../context.js'
import { LARGEST_WHOLE } from '../store/contents.js'

/** The bytes of the small files that a refresh read, by id. */
export type JustRead = Map<string, Buffer>

export async function refreshTree(
  hyperion: Hyperion,
  rules: Coverage | CoverageSettings,
): Promise<JustRead> {
  const justRead: JustRead = new Map()
  const onContent = (oid: string, bytes: Buffer): unknown =>
    bytes.length <= LARGEST_WHOLE && justRead.set(oid, bytes)
  await hyperion.tree().refresh({ rules, scan: hyperion.options.scan, onContent })
  return justRead
}
