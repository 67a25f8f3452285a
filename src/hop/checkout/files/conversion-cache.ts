import { join } from 'node:path'
import type { ConversionRules } from '../../../git/index/conversion.js'
import { writeDurably } from '../../../system/durable.js'
import { readIfPresent } from '../../../system/read-file.js'
import type { TreePath } from '../../../system/tree-path.js'
import type { Worktree } from './worktree.js'

const FORMAT = 1

type Known = [idOnDisk: string, rulesSignature: string, idInGit: string]

/** Which blob each converted file stands for, so that no filter runs twice on the same bytes. */
export class ConversionCache {
  private readonly file: string
  private loaded: Map<TreePath, Known> | undefined
  private changed = false

  constructor(
    worktree: Worktree,
    private readonly rules: ConversionRules,
  ) {
    this.file = join(worktree.folder, 'conversions')
  }

  get(path: TreePath, raw: string): string | undefined {
    const known = this.known().get(path)
    return known?.[0] === raw && known[1] === this.rules.at(path).signature ? known[2] : undefined
  }

  set(path: TreePath, raw: string, clean: string): void {
    this.known().set(path, [raw, this.rules.at(path).signature, clean])
    this.changed = true
  }

  save(): void {
    if (!this.changed) return
    const text = JSON.stringify({ format: FORMAT, entries: [...this.known()] })
    writeDurably(this.file, text, { sync: false })
  }

  private known(): Map<TreePath, Known> {
    return (this.loaded ??= this.load())
  }

  private load(): Map<TreePath, Known> {
    try {
      const stored = JSON.parse(readIfPresent(this.file)?.toString() ?? '{}')
      return new Map(stored.format === FORMAT ? stored.entries : [])
    } catch {
      // It is only a cache, and is not synced.
      return new Map()
    }
  }
}
