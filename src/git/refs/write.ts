// Writes refs. Private ones, under refs/hop and refs/hyperion, never start a hook.
//
// Git writes whatever it can. Where refs are files, two things are done here instead: the usual move
// of the user's branch, and deletion. For those a child Git takes `HEAD.lock` and `packed-refs.lock`.
// Both stay empty, and any command of the user's may hold them, so nothing would prove them ours.
import { appendFileSync, existsSync, rmSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { errorCode, RaceError } from '../../system/errors.js'
import { readIfPresent } from '../../system/read-file.js'
import { pathFromText, type TreePath } from '../../system/tree-path.js'
import { hopIdentity } from '../objects/commits.js'
import { adapterFor } from '../backend/backend.js'
import { readConfig } from '../repository/config.js'
import { PRIVATE_REF_SETTINGS, WAIT_FOR_REFTABLE } from '../repository/run-sync.js'
import { keepsRefsInFiles } from '../repository/ref-storage.js'
import type { Repository } from '../repository/repository.js'
import { git, gitText, nulTerminated } from '../repository/run.js'
import { PACKED_RECORD } from './pack.js'
import { readHead, readLooseRef, readRef } from './read.js'
import { clearOwnRefLocks, whileWritingPrivateRef, withRefLocks } from './ref-locks.js'

// The name of a draft holds that of its ref, and has to fit in a file name.
const LONGEST_NAME = 240

/** Writes a private ref durably, so that `git gc` keeps `oid`. */
export async function pinRef(repository: Repository, name: string, oid: string): Promise<void> {
  const { commonDir } = repository
  const adapter = await adapterFor(repository)
  await whileWritingPrivateRef(repository, name, () => {
    // Neither Git nor libgit2 will replace a ref whose file is damaged, as by a power cut.
    const loose = readLooseRef(commonDir, name)
    if (loose !== undefined && !/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(loose))
      rmSync(join(commonDir, name))
    return adapter.writeRef(name, oid)
  })
}

/** Points a private ref at `oid`, unless it is there already. */
export async function setRef(repository: Repository, name: string, oid: string): Promise<void> {
  if (readRef(repository, name) === oid) return clearOwnRefLocks(repository)
  await pinRef(repository, name, oid)
}

/** As `setRef`, for a copy that can wait: if Git has the ref locked, it stays as it is. */
export async function mirrorRef(repository: Repository, name: string, oid: string): Promise<void> {
  await setRef(repository, name, oid).catch((error: unknown) => {
    if (errorCode(error) !== 'git_locked') throw error
  })
}

interface RefMove {
  ref: string
  /** Null if the ref must not exist yet. */
  from: string | null
  to: string
  /** For the reflog. */
  reason: string
}

/** Compare-and-swap, with a reflog entry. Throws, with the ref unchanged, unless it is at `from`. */
export async function moveRef(
  repository: Repository,
  { ref, from, to, reason }: RefMove,
): Promise<void> {
  const { gitDir, commonDir } = repository
  const isCheckedOut = (): boolean => readHead(repository).ref === ref
  const movesHead = isCheckedOut()
  const file = join(commonDir, ref)
  const logs = [join(commonDir, 'logs', ref), ...(movesHead ? [`${gitDir}/logs/HEAD`] : [])]

  const hasHook = await hasTransactionHook(repository)
  // Git handles the rare cases: it makes refs and reflogs, follows symbolic refs and runs the hook.
  const isUsual =
    keepsRefsInFiles(repository) &&
    !hasHook &&
    from !== null &&
    Buffer.byteLength(ref) <= LONGEST_NAME &&
    logs.every((log) => existsSync(log)) &&
    !readLooseRef(commonDir, ref)?.startsWith('ref:')
  if (!isUsual) {
    const args = ['update-ref', '--create-reflog', '-m', reason, ref, to, from ?? '']
    await git(repository, [...WAIT_FOR_REFTABLE, ...args], {
      starts: hasHook ? 'hooks' : undefined,
    })
    return
  }
  const who = await gitText(repository, ['var', 'GIT_COMMITTER_IDENT'], { expect: [128] })
  const entry = `${from} ${to} ${who || hopIdentity(Date.now())}\t${reason}\n`
  await withRefLocks(repository, movesHead ? [file, `${gitDir}/HEAD`] : [file], (commit) => {
    if (readRef(repository, ref) !== from || isCheckedOut() !== movesHead) {
      throw new RaceError('ref_moved', `'${ref}' has changed`, { next: 'run the command again' })
    }
    commit(file, `${to}\n`)
    // The reflogs come last, so that after a kill they never tell of a move that did not happen.
    for (const log of logs) appendFileSync(log, entry)
  })
}

/** Whether the user has a hook that Git tells of each move of a ref, in a file or in the config. */
async function hasTransactionHook(repository: Repository): Promise<boolean> {
  const hook = 'reference-transaction'
  const config = await readConfig(repository)
  const folder = config.path('core.hooksPath') ?? join(repository.commonDir, 'hooks')
  return (
    existsSync(resolve(repository.root, folder, hook)) ||
    config.keys().some((key) => key.startsWith('hook.') && config.all(key)!.includes(hook))
  )
}

/** Deletes private refs, loose or packed, even if their objects are gone. */
export async function deleteRefs(repository: Repository, names: readonly string[]): Promise<void> {
  if (!keepsRefsInFiles(repository)) {
    const input = nulTerminated(names.flatMap((name) => [`delete ${pathFromText(name)}`, '']))
    const args = [...PRIVATE_REF_SETTINGS, 'update-ref', '--no-deref', '-z', '--stdin']
    await git(repository, args, { input })
    return
  }
  const { commonDir } = repository
  const packed = join(commonDir, 'packed-refs')
  const files = names.map((name) => join(commonDir, name))
  await withRefLocks(repository, [...files, packed], (commit) => {
    const before = readIfPresent(packed)?.toString('latin1') ?? ''
    const going = new Set(names.map(pathFromText))
    const after = before.replace(PACKED_RECORD, (record, name: TreePath) =>
      going.has(name) ? '' : record,
    )
    if (after !== before) commit(packed, Buffer.from(after, 'latin1'))
    for (const name of names) {
      for (const folder of ['.', 'logs']) rmSync(join(commonDir, folder, name), { force: true })
    }
  })
}

/** The refs below `prefix` that can be read, with the objects that they name. */
export async function listRefs(
  repository: Repository,
  prefix: string,
): Promise<Map<string, string>> {
  const args = ['for-each-ref', '--format=%(refname) %(objectname)', prefix]
  const listing = await gitText(repository, args)
  return new Map([...listing.matchAll(/^(\S+) (\w+)$/gm)].map(([, ref, oid]) => [ref!, oid!]))
}

/** Whether `git branch` would take exactly this name. */
export async function isBranchName(repository: Repository, name: string): Promise<boolean> {
  if (name.includes('\0')) return false
  const args = ['check-ref-format', '--branch', name]
  return name !== '' && (await gitText(repository, args, { expect: [128] })) === name
}
