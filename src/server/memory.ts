import { systemCall } from '../system/libc.js'

const trimHeap = systemCall('int malloc_trim(size_t pad)')
const WORTH_RELEASING = 16 * 2 ** 20

let settledAt = 0

/** For a quiet moment. Reading a whole tree leaves much garbage, and nothing would collect it. */
export function releaseMemory(): void {
  if (process.memoryUsage.rss() < settledAt + WORTH_RELEASING) return
  globalThis.gc?.()
  try {
    trimHeap(0)
  } catch {
    // Only glibc has it, and only glibc needs it.
  }
  settledAt = process.memoryUsage.rss()
}
