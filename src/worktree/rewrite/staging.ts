// Makes every new file in a private folder first. Missing content and a full disk thus show before
// any of the user's files is touched.
import fs from 'node:fs'
import { unlink } from 'node:fs/promises'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { CommandError, unlessAbsent } from '../../system/errors.js'
import { newId } from '../../system/ids.js'
import { childOf, onDisk, pathText, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { type Change, hasContent } from '../files/entry.js'
import { FoldersInTree } from './mounts.js'
import type { Directories, RewriteTarget } from './plan.js'
import { writeStaged } from './staged-file.js'

const IN_FLIGHT = 8

export class Staging {
  /** The file of each step that is staged. */
  readonly files = new Map<TreePath, string | Buffer>()
  private readonly folder: string
  private readonly inTree: FoldersInTree
  // No name is used twice, since those of an earlier rewrite may still be being deleted.
  private readonly batch = newId('')
  private named = 0

  constructor(private readonly target: RewriteTarget) {
    this.folder = `${target.staging}/rewrite`
    this.inTree = new FoldersInTree(target.repository)
    this.clear()
  }

  /** Stages the content of each step that has any. */
  async write(changes: Change[], directories: Directories): Promise<void> {
    const steps = changes.filter(({ after }) => hasContent(after))
    const { target, folder, files, inTree } = this
    await inTree.create(
      folder,
      steps.map(({ path }) => path),
      directories,
    )
    const missing: string[] = []
    const wanted = steps.values()
    const writeSome = async (): Promise<void> => {
      for (const { path, after } of wanted) {
        const content = await target.content(after!, path)
        const name = `${this.batch}-${this.named++}` as TreePath
        const near = inTree.folderFor(path)
        const [top, file] = near ? [target.repository.root, childOf(near, name)] : [folder, name]
        if (content && writeStaged(top, file, after!, content)) files.set(path, onDisk(top, file))
        else missing.push(pathText(path))
      }
    }
    const results = await Promise.allSettled(
      Array.from({ length: Math.min(IN_FLIGHT, steps.length) }, writeSome),
    )
    const failure = results.find((result) => result.status === 'rejected')
    if (failure) throw failure.reason
    if (missing.length === 0) return
    const message = `the saved content of ${quoteList(missing.sort())} is missing or damaged`
    throw new CommandError('backup_damaged', message, {
      next: "nothing was changed; leave those paths out, or run 'doctor' to see what is intact",
      data: { paths: missing },
    })
  }

  /** Call when the files have been swapped in, or have failed to be. */
  finish(): void {
    this.inTree.remove()
  }

  clear(): void {
    const { folder } = this
    this.inTree.remove()
    if (!fs.existsSync(folder)) fs.mkdirSync(folder, { recursive: true, mode: 0o700 })
    for (const name of fs.readdirSync(folder))
      unlessAbsent(() => fs.unlinkSync(`${folder}/${name}`))
  }
}

/** Freeing a file's blocks costs far more than replacing it, and nobody need wait for that. */
export async function deleteDisplaced(files: (string | Buffer)[]): Promise<void> {
  await nextTurn()
  // The next rewrite clears whatever stays.
  for (const file of files) await unlink(file).catch(() => {})
}
