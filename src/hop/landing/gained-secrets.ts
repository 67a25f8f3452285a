// Finds the credentials that a change adds. One that its file held before does not count.
import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { type GitChange, type GitEntry, GitMode } from '../../git/objects/entry.js'
import { readObject } from '../../git/objects/objects.js'
import type { Repository } from '../../git/repository/repository.js'
import { findSecrets } from '../../system/secrets.js'
import { pathText } from '../../system/tree-path.js'

const LFS_POINTER = /^version https:\/\/git-lfs\S+\noid sha256:([0-9a-f]{64})\n/
const LARGEST_LFS_FILE_READ = 64 * 2 ** 20

export async function pathsGainingSecrets(
  repository: Repository,
  changes: readonly GitChange[],
): Promise<string[]> {
  const moved = new Set(changes.map(({ before }) => before?.oid))
  const paths: string[] = []
  for (const { path, before, after } of changes) {
    if (moved.has(after?.oid)) continue
    const text = await contentOf(repository, after)
    const found = await findSecrets(text)
    const committed = found.length > 0 ? await contentOf(repository, before) : ''
    if (found.some(({ start, end }) => !committed.includes(text.slice(start, end)))) {
      paths.push(pathText(path))
    }
  }
  return paths
}

/** The blob's content. For an LFS pointer, that of the file that a push uploads with it. */
async function contentOf(repository: Repository, entry: GitEntry | undefined): Promise<string> {
  if (!entry || entry.mode === GitMode.gitlink) return ''
  const text = (await readObject(repository, 'blob', entry.oid)).toString('latin1')
  const id = LFS_POINTER.exec(text)?.[1]
  if (!id) return text
  const file = join(repository.commonDir, 'lfs/objects', id.slice(0, 2), id.slice(2, 4), id)
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? Infinity
  return size <= LARGEST_LFS_FILE_READ ? readFileSync(file, 'latin1') : text
}
