// Makes every new file in a private folder first. Missing content and a full disk thus show before
// the tree is touched, and a kill leaves no stray file in it.
import fs from 'node:fs'
import { unlink } from 'node:fs/promises'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { openLibrary } from '../git/nodegit.js'
import { CommandError, unlessAbsent } from '../system/errors.js'
import { newId } from '../system/ids.js'
import { pathText, type TreePath } from '../system/tree-path.js'
import { quoteList } from '../system/wording.js'
import { type Change, hasContent } from './entry.js'
import type { Site } from './rewrite-plan.js'
import { LARGEST_BLOB_IN_JOB, writeStaged } from './staged-file.js'
import { writeBlobsAside } from './staging-thread.js'

const IN_FLIGHT = 8

export class Staging {
  /** The file of each step that is staged, or that was handed over. */
  readonly files = new Map<TreePath, string>()
  private readonly folder: string
  // No name is used twice, since those of an earlier rewrite may still be being deleted.
  private readonly batch = newId('')
  private named = 0
  /** The steps that the staging thread has not done, once it has stopped. */
  private handedBack: Promise<Change[]> | undefined

  constructor(private readonly site: Site) {
    this.folder = `${site.staging}/rewrite`
    this.empty()
  }

  /** Gives the staging thread, if it is ready, steps whose contents are blobs. Call `finish` later. */
  async handOver(blobs: Change[]): Promise<void> {
    const steps = blobs.filter(({ after }) => after!.size <= LARGEST_BLOB_IN_JOB)
    if (steps.length === 0) return
    const { reader } = await openLibrary(this.site.repository)
    const files = steps.map(({ after }) => ({ name: this.newName(), entry: after! }))
    const written = writeBlobsAside({ reader, folder: this.folder, files })
    if (!written) return
    steps.forEach(({ path }, at) => this.files.set(path, `${this.folder}/${files[at]!.name}`))
    this.handedBack = written.then((count) => steps.slice(count))
  }

  /** Stages those of the steps that were not handed over. */
  write(steps: Change[]): Promise<void> {
    return this.writeAll(
      steps.filter(({ path, after }) => hasContent(after) && !this.files.has(path)),
    )
  }

  async finish(): Promise<void> {
    const left = (await this.handedBack) ?? []
    for (const { path } of left) fs.rmSync(this.files.get(path)!, { force: true })
    await this.writeAll(left)
  }

  async clear(): Promise<void> {
    await this.handedBack
    this.empty()
  }

  private async writeAll(steps: Change[]): Promise<void> {
    if (steps.length === 0) return
    const { site, folder, files } = this
    const missing: string[] = []
    const wanted = steps.values()
    const writeSome = async (): Promise<void> => {
      for (const { path, after } of wanted) {
        const [content, name] = [await site.content(after!, path), this.newName()]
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

  private empty(): void {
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
