// Makes every new file in a private folder first. Missing content and a full disk thus show before
// the tree is touched, and a kill leaves no stray file in it.
import fs from 'node:fs'
import { unlink } from 'node:fs/promises'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { CommandError, unlessAbsent } from '../../system/errors.js'
import { newId } from '../../system/ids.js'
import { pathText, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { type Change, hasContent } from '../files/entry.js'
import type { RewriteTarget } from './plan.js'
import { writeStaged } from './staged-file.js'

const IN_FLIGHT = 8

export class Staging {
  /** The file of each step that is staged. */
  readonly files = new Map<TreePath, string>()
  private readonly folder: string
  // No name is used twice, since those of an earlier rewrite may still be being deleted.
  private readonly batch = newId('')
  private named = 0

  constructor(private readonly target: RewriteTarget) {
    this.folder = `${target.staging}/rewrite`
    this.clear()
  }

  /** Stages the content of each step that has any. */
  async write(changes: Change[]): Promise<void> {
    const steps = changes.filter(({ after }) => hasContent(after))
    const { target, folder, files } = this
    const missing: string[] = []
    const wanted = steps.values()
    const writeSome = async (): Promise<void> => {
      for (const { path, after } of wanted) {
        const [content, name] = [await target.content(after!, path), this.newName()]
        if (content && writeStaged(folder, name, after!, content))
          files.set(path, `${folder}/${name}`)
        else missing.push(pathText(path))
      }
    }
    const results = await Promise.allSettled(
      Array.from({ length: Math.min(IN_FLIGHT, steps.length) }, writeSome),
    )
    const failure = results.find((result) => result.status === 'rejected')
    if (failure) throw failure.reason
    if (missing.length === 0) return
    throw new CommandError(
      'backup_damaged',
      `the saved content of ${quoteList(missing.sort())} is missing or damaged`,
      {
        next: "nothing was changed; leave those paths out, or run 'doctor' to see what is intact",
        data: { paths: missing },
      },
    )
  }

  private newName(): string {
    return `${this.batch}-${this.named++}`
  }

  clear(): void {
    const { folder } = this
    if (!fs.existsSync(folder)) fs.mkdirSync(folder, { recursive: true, mode: 0o700 })
    for (const name of fs.readdirSync(folder))
      unlessAbsent(() => fs.unlinkSync(`${folder}/${name}`))
  }
}

/** Freeing a file's blocks costs far more than replacing it, and nobody need wait for that. */
export async function deleteDisplaced(files: string[]): Promise<void> {
  await nextTurn()
  // The next rewrite clears whatever stays.
  for (const file of files) await unlink(file).catch(() => {})
}
