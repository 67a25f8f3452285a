import { systemCall } from '../system/libc.js'

const trimHeap = systemCall('int malloc_trim(size_t pad)')
const MIN_GROWTH_BYTES = 16 * 2 ** 20

let bytesAfterRelease = 0

/** Call when idle: a scan of a worktree leaves much garbage, and an idle V8 never collects it. */
export function releaseMemory(): void {
  if (process.memoryUsage.rss() < bytesAfterRelease + MIN_GROWTH_BYTES) return
  globalThis.gc?.()
  try {
    trimHeap(0)
  } catch {
    // Only glibc has `malloc_trim`, and only glibc needs it.
  }
  bytesAfterRelease = process.memoryUsage.rss()
}
