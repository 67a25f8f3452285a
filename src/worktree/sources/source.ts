import type { TreePath } from '../../system/tree-path.js'

/** Says which paths may have changed. Its answers only suggest where to look. */
export interface ChangeSource {
  readonly name: 'inotify' | 'fsmonitor' | 'scan'
  /**
   * The paths touched since the last call, a directory standing for all below it. Undefined means
   * unknown, and so a scan. Every change that had returned before this call is in the answer.
   */
  changes(): Promise<Set<TreePath> | undefined>
  /** True only if `changes` would report nothing now. It uses up no event. */
  isQuiet?(): boolean
  /**
   * Called before a directory is read. Returns false if that very directory was watched already.
   * Only sources that watch directories one by one have this method.
   */
  watch?(directory: TreePath, device: number): boolean
  unwatch?(directory: TreePath): void
  close(): void
}

export const scanSource: ChangeSource = {
  name: 'scan',
  changes: () => Promise.resolve(undefined),
  close: () => {},
}
