// Format 1 kept hop.db in the checkout's `.hop/`. This moves it into the Git directory.
//
// Every step can be repeated. The decoy `.hop/.git` marks the work as unfinished, and goes last.
import { copyFileSync, existsSync, lstatSync, mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Location } from '../../git/repository/discovery.js'
import type { Repository } from '../../git/repository/repository.js'
import { tellUser } from '../../system/command-scope.js'
import { syncPath, TEMPORARY_SUFFIX, writeDurably } from '../../system/durable.js'
import { errorCode } from '../../system/errors.js'
import { pathsIn } from '../../system/folder.js'
import { withLock } from '../../system/lock.js'
import { moveDurably } from '../../system/move.js'
import { ensureIgnoredFolder } from '../../worktree/ignored-folder.js'
import { removeAll } from '../checkout/files/folders.js'
import { withHopLock } from '../locks.js'
import { recordsFolder, requireWriteAccess } from '../project.js'
import { upgradeHopDatabase } from '../store/open.js'
import { upgradeCheckoutHook } from './checkout-hook.js'
import { WORKTREES_TO_MOVE } from './worktrees.js'

const OLD_RECORDS = [
  'hop.db',
  'hop.db-wal',
  'hop.db-shm',
  'report.html',
  'last-gc',
  'root',
  'locks',
]

/** Tests for the decoy, which no repository can ship, since Git checks out no `.git` path. */
export function hasRecordsInCheckout({ root }: Location): boolean {
  return existsSync(`${root}/.hop/.git/HEAD`) && lstatSync(`${root}/.hop`).isDirectory()
}

export async function moveRecords(repository: Repository): Promise<void> {
  requireWriteAccess(repository)
  const [old, folder] = [join(repository.root, '.hop'), recordsFolder(repository)]
  await withHopLock({ folder }, 'migration', async () => {
    if (!hasRecordsInCheckout(repository)) return
    // Commands of the old release that are still running get to finish.
    for (const lock of lockFilesIn(old)) await withLock(lock, () => {})
    if (existsSync(`${old}/hop.db`)) await copyDatabase(old, folder)
    await upgradeCheckoutHook(repository)
    writeDurably(join(folder, WORKTREES_TO_MOVE), '')
    ensureIgnoredFolder(repository, '.hop')
    for (const lock of lockFilesIn(old)) removeAll(lock)
    for (const name of OLD_RECORDS) removeAll(join(old, name))
    removeAll(join(old, '.git'))
    syncPath(old)
    tellUser(`moved Hop's records from '${old}' to '${folder}'`)
  })
}

/** Copies rather than renames, since an idle server of the old release may have hop.db open. */
async function copyDatabase(old: string, folder: string): Promise<void> {
  // In the new format, the old release refuses it. A damaged one is copied for `doctor` to report.
  await upgradeHopDatabase(`${old}/hop.db`).catch((error: unknown) => {
    if (errorCode(error) !== 'database_damaged') throw error
  })
  if (existsSync(`${folder}/hop.db`)) {
    // A kill came just after the copy, or the old release has set Hop up again since.
    folder = mkdtempSync(`${folder}/replaced-`)
    tellUser(`kept a second hop.db, from '${old}', in '${folder}'`)
  }
  rmSync(`${folder}/hop.db-wal`, { force: true })
  for (const name of ['hop.db-wal', 'hop.db'].filter((each) => existsSync(join(old, each)))) {
    const copy = join(folder, name + TEMPORARY_SUFFIX)
    copyFileSync(join(old, name), copy)
    syncPath(copy)
    moveDurably(copy, join(folder, name))
  }
}

function lockFilesIn(old: string): string[] {
  return [old, `${old}/locks`].flatMap(pathsIn).filter((file) => file.endsWith('.lock'))
}
