// Makes every new file in a private folder first. Missing content and a full disk thus show before
// any of the user's files is touched.
import fs from 'node:fs'
import { unlink } from 'node:fs/promises'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { cloneFile } from '../../system/clone-file.js'
import { blobHasher, blobId, formatOfId } from '../../git/repository/object-format.js'
import { withOpen } from '../../system/durable.js'
import { CommandError, unlessAbsent } from '../../system/errors.js'
import { newId } from '../../system/ids.js'
import { childOf, onDisk, pathText, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { type Change, type Entry, hasContent } from '../files/entry.js'
import { type Directories, readPath } from '../files/read-entry.js'
import { FoldersInWorktree } from './mounts.js'
import type { Content, RewriteTarget } from './plan.js'

const IN_FLIGHT = 8

export class Staging {
  /** The file of each step that is staged. */
  readonly files = new Map<TreePath, string | Buffer>()
  private readonly folder: string
  readonly inWorktree: FoldersInWorktree
  // No name is used twice, since those of an earlier rewrite may still be being deleted.
  private readonly batch = newId('')
  private named = 0

  constructor(private readonly target: RewriteTarget) {
    this.folder = `${target.staging}/rewrite`
    this.inWorktree = new FoldersInWorktree(target.repository)
    this.clear()
  }

  /** Stages the content of each step that has any. */
  async write(changes: Change[], directories: Directories): Promise<void> {
    const steps = changes.filter(({ after }) => hasContent(after))
    const { target, folder, files, inWorktree } = this
    await inWorktree.create(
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
        const near = inWorktree.folderFor(path)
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

  clear(): void {
    const { folder } = this
    this.inWorktree.remove()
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

/** Writes a new file at `path` below `folder`. Returns whether the content is the entry's. */
function writeStaged(folder: string, path: TreePath, entry: Entry, content: Content): boolean {
  const file = onDisk(folder, path)
  const format = formatOfId(entry.oid)
  if ('file' in content) {
    if (entry.kind === 'symlink') {
      const isLink = fs.lstatSync(content.file).isSymbolicLink()
      const target = isLink
        ? fs.readlinkSync(content.file, 'buffer')
        : fs.readFileSync(content.file)
      return writeStaged(folder, path, entry, target)
    }
    if (!fs.existsSync(content.file)) return false
    cloneFile(content.file, file)
    if (content.isTemporary) fs.rmSync(content.file)
    if (readPath(folder, path, { format })?.oid !== entry.oid) return false
    fs.chmodSync(file, entry.mode)
    return true
  }
  const isWhole = Buffer.isBuffer(content)
  if (entry.kind === 'symlink') {
    if (!isWhole || blobId(content, format) !== entry.oid) return false
    fs.symlinkSync(content, file)
    return true
  }
  return withOpen(file, 'wx', (fd) => {
    const hasher = blobHasher(isWhole ? content.length : entry.size, format)
    for (const piece of isWhole ? [content] : content.pieces) {
      hasher.update(piece)
      fs.writeFileSync(fd, piece)
    }
    fs.fchmodSync(fd, entry.mode)
    return hasher.digest('hex') === entry.oid
  })
}
