// Makes every new file in a private folder first. Missing content and a full disk thus show before
// the tree is touched, and a kill leaves no stray file in it.
import fs from 'node:fs'
import { unlink } from 'node:fs/promises'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { blobId } from '../git/blob-id.js'
import { CommandError, unlessAbsent } from '../system/errors.js'
import { newId } from '../system/ids.js'
import { pathText, type TreePath } from '../system/tree-path.js'
import { quoteList } from '../system/wording.js'
import { type Entry, hasContent } from './entry.js'
import { lookAt } from './look.js'
import type { Pending, Site } from './rewrite-plan.js'

const IN_FLIGHT = 32

/** Returns the staged file of each step that needs one. */
export async function stage(site: Site, steps: Pending[]): Promise<Map<TreePath, string>> {
  const folder = clearStaging(site)
  // No name is used twice, since those of an earlier rewrite may still be being deleted.
  const batch = `${newId('')}-`
  const staged = new Map<TreePath, string>()
  const missing: string[] = []
  const wanted = steps.filter(({ after }) => hasContent(after)).entries()
  const stageSome = async (): Promise<void> => {
    for (const [number, { path, after }] of wanted) {
      const content = await site.content(after!, path)
      const name = batch + number
      if (content && write(folder, name, after!, content)) staged.set(path, `${folder}/${name}`)
      else missing.push(pathText(path))
    }
  }
  const results = await Promise.allSettled(
    Array.from({ length: Math.min(IN_FLIGHT, steps.length) }, stageSome),
  )
  const failure = results.find((result) => result.status === 'rejected')
  if (!failure && missing.length === 0) return staged
  clearStaging(site)
  if (failure) throw failure.reason
  throw new CommandError(
    'backup_damaged',
    `the saved content of ${quoteList(missing.sort())} is missing or damaged`,
    {
      next: "nothing was changed; leave those paths out, or run 'doctor' to see what is intact",
      data: { paths: missing },
    },
  )
}

/** Freeing a file's blocks costs far more than replacing it, and nobody need wait for that. */
export async function deleteDisplaced(files: string[]): Promise<void> {
  await nextTurn()
  // The next rewrite clears whatever stays.
  for (const file of files) await unlink(file).catch(() => {})
}

export function clearStaging({ staging }: Site): string {
  const folder = `${staging}/rewrite`
  if (!fs.existsSync(folder)) fs.mkdirSync(folder, { recursive: true, mode: 0o700 })
  for (const name of fs.readdirSync(folder)) unlessAbsent(() => fs.unlinkSync(`${folder}/${name}`))
  return folder
}

/** Returns whether the content is the entry's. */
function write(
  folder: string,
  name: string,
  entry: Entry,
  content: Buffer | { file: string | Buffer },
): boolean {
  const file = `${folder}/${name}`
  if (!Buffer.isBuffer(content)) {
    if (entry.kind === 'symlink') {
      const isLink = fs.lstatSync(content.file).isSymbolicLink()
      const target = isLink
        ? fs.readlinkSync(content.file, 'buffer')
        : fs.readFileSync(content.file)
      return write(folder, name, entry, target)
    }
    if (!fs.existsSync(content.file)) return false
    fs.copyFileSync(content.file, file, fs.constants.COPYFILE_FICLONE)
    if (lookAt(folder, name as TreePath)?.oid !== entry.oid) return false
    fs.chmodSync(file, entry.mode)
    return true
  }
  if (blobId(content) !== entry.oid) return false
  if (entry.kind === 'symlink') {
    fs.symlinkSync(content, file)
    return true
  }
  const fd = fs.openSync(file, 'wx', 0o600)
  try {
    fs.writeFileSync(fd, content)
    fs.fchmodSync(fd, entry.mode)
  } finally {
    fs.closeSync(fd)
  }
  return true
}
