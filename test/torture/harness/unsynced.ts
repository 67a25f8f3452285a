// What a power cut could take back, worked out from the order of writes and syncs.
import { dirname } from 'node:path'
import type { Call } from './supervise.js'

export class Unsynced {
  /** Files whose bytes may not be on the disk. */
  readonly data = new Set<string>()
  /** Paths whose making, renaming or removal may not be. */
  readonly names = new Set<string>()
  private readonly links = new Map<string, Set<string>>()

  static after(calls: Call[]) {
    const unsynced = new Unsynced()
    for (const call of calls) unsynced.apply(call)
    return unsynced
  }

  apply({ name, path, to }: Call) {
    const { data, names, links } = this
    const sameFile = links.get(path) ?? new Set([path])
    if (name === 'write' || name === 'truncate') for (const each of sameFile) data.add(each)
    if (name === 'sync') for (const each of sameFile) data.delete(each)
    if (['create', 'mkdir', 'symlink', 'remove', 'rename'].includes(name)) names.add(path)
    if (to) {
      this.unlink(to)
      names.add(to)
      if (data.has(path)) data.add(to)
      links.set(path, sameFile.add(to)).set(to, sameFile)
    }
    if (name === 'remove' || name === 'rename') this.unlink(path)
    for (const each of name === 'sync' || name === 'remove' ? names : []) {
      if (dirname(each) === path) names.delete(each)
    }
    if (name === 'syncfs') [data, names].forEach((set) => set.clear())
  }

  matching(pattern: RegExp) {
    return [...new Set([...this.data, ...this.names])].filter((path) => pattern.test(path))
  }

  private unlink(path: string) {
    this.data.delete(path)
    this.links.get(path)?.delete(path)
    this.links.delete(path)
  }
}
