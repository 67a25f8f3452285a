// The Hot Dirty Buffer: small backups, held in memory.
import { UsageError } from '../../system/errors.js'

export type HotBufferMode = 'write-through' | 'off' | 'memory-only'

export interface HotBufferOptions {
  mode?: HotBufferMode
  /** Bytes; 256 KiB by default. */
  maxFileSize?: number
  /** Bytes; 8 MiB by default. */
  maxTotalSize?: number
  /** 1,024 by default. */
  maxFiles?: number
}

export class HotBuffer {
  private readonly options: Required<HotBufferOptions>
  private readonly contents = new Map<string, Buffer>()
  /** For each content that is nowhere else, the checkpoints that need it. It is never evicted. */
  private readonly holders = new Map<string, Set<string>>()
  private size = 0

  constructor(given: HotBufferMode | HotBufferOptions = {}) {
    const {
      mode = 'write-through',
      maxFileSize = 256 * 2 ** 10,
      maxTotalSize = 8 * 2 ** 20,
      maxFiles = 1024,
    } = typeof given === 'string' ? { mode: given } : given
    this.options = { mode, maxFileSize, maxTotalSize, maxFiles }
    const isKnown = ['write-through', 'off', 'memory-only'].includes(mode)
    if (isKnown && [maxFileSize, maxTotalSize, maxFiles].every((limit) => limit >= 0)) return
    throw new UsageError('bad_setting', `hotBuffer is ${JSON.stringify(given)}`, {
      next: "give 'write-through', 'off' or 'memory-only', and limits that are not negative",
    })
  }

  get(oid: string): Buffer | undefined {
    return this.contents.get(oid)
  }

  /** Keeps a copy of what is also on disk, if there is room. */
  offer(oid: string, bytes: Buffer): boolean {
    const { mode, maxFileSize, maxTotalSize, maxFiles } = this.options
    if (this.contents.has(oid)) return true
    if (mode === 'off' || bytes.length > maxFileSize) return false
    const isFull = (): boolean =>
      this.size + bytes.length > maxTotalSize || this.contents.size >= maxFiles
    for (const [oldest, { length }] of this.contents) {
      if (!isFull()) break
      if (this.holders.has(oldest)) continue
      this.contents.delete(oldest)
      this.size -= length
    }
    if (isFull()) return false
    this.contents.set(oid, bytes)
    this.size += bytes.length
    return true
  }

  /** Keeps the only copy, in memory-only mode. If this returns false, the caller must use the disk. */
  hold(checkpointId: string, oid: string, bytes: Buffer): boolean {
    if (this.options.mode !== 'memory-only' || !this.offer(oid, bytes)) return false
    this.holders.set(oid, (this.holders.get(oid) ?? new Set<string>()).add(checkpointId))
    return true
  }

  release(checkpointId: string): void {
    for (const [oid, holders] of this.holders) {
      if (holders.delete(checkpointId) && holders.size === 0) this.holders.delete(oid)
    }
  }
}
