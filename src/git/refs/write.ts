import { appendFileSync, chmodSync, existsSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { syncTogether } from '../../system/durable.js'
import { errorCode, RaceError } from '../../system/errors.js'
import { readIfPresent } from '../../system/stamp.js'
import { pathFromText, type TreePath } from '../../system/tree-path.js'
import { hopIdentity } from '../objects/commits.js'
import type { Location } from '../repository/discovery.js'
import { NO_OBJECT } from '../objects/entry.js'
import { readHead, readRef } from './read.js'
import {
  type Callback,
  native,
  type NativeRepository,
  nodegit,
  openLibrary,
} from '../objects/nodegit.js'
import {
  clearOwnRefLocks,
  makeFoldersFor,
  refMode,
  whileCreatingRef,
  withRefLocks,
} from './ref-locks.js'
import type { Repository } from '../repository/repository.js'
import { git, gitText } from '../repository/run.js'

interface Binding {
  Reference: {
    create(
      repository: NativeRepository,
      name: string,
      oid: string,
      force: number,
      reason: string,
      done: Callback<unknown>,
    ): void
  }
}

/** Makes a ref of our own, of a name never used before, durably, so that `git gc` keeps `oid`. */
export async function pinRef(location: Location, name: string, oid: string): Promise<void> {
  const { repository } = await openLibrary(location)
  const file = join(location.commonDir, name)
  await whileCreatingRef(location, file, () =>
    native((done) => nodegit<Binding>().Reference.create(repository, name, oid, 1, 'hop', done)),
  )
  await syncTogether([file, dirname(file)])
}

/** Points a ref of our own at `oid`, whatever it held. */
export async function setRef(location: Location, name: string, oid: string): Promise<void> {
  if (readRef(location, name) === oid) return clearOwnRefLocks(location)
  const file = join(location.commonDir, name)
  await withRefLocks(location, [file], (commit) => commit(file, `${oid}\n`))
}

/** As `setRef`, for a copy that can wait: if Git has the ref locked, it stays as it is. */
export async function mirrorRef(location: Location, name: string, oid: string): Promise<void> {
  await setRef(location, name, oid).catch((error: unknown) => {
    if (errorCode(error) !== 'git_locked') throw error
  })
}

export interface RefMove {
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
  const file = join(commonDir, ref)
  // Git knows which names clash, and where a symbolic ref leads.
  if (from === null || readIfPresent(file)?.includes('ref:')) {
    const args = ['update-ref', '--create-reflog', '-m', reason, ref, to, from ?? NO_OBJECT]
    return void (await git(repository, args))
  }
  const who = await gitText(repository, ['var', 'GIT_COMMITTER_IDENT'], { expect: [128] })
  const entry = `${from} ${to} ${who || hopIdentity(Date.now())}\t${reason}\n`
  const locked = readHead(repository).ref === ref ? [file, join(gitDir, 'HEAD')] : [file]
  await withRefLocks(repository, locked, (commit) => {
    const isCheckedOut = readHead(repository).ref === ref
    if (readRef(repository, ref) !== from || isCheckedOut !== locked.length > 1) {
      throw new RaceError('ref_moved', `'${ref}' has changed`, { next: 'run the command again' })
    }
    const logs = [join(commonDir, 'logs', ref), ...(isCheckedOut ? [`${gitDir}/logs/HEAD`] : [])]
    for (const log of logs.filter((each) => !existsSync(each))) {
      makeFoldersFor(repository, log)
      appendFileSync(log, '')
      chmodSync(log, refMode(repository))
    }
    commit(file, `${to}\n`)
    // Git writes these first, so that after a kill they may tell of a move that never happened.
    for (const log of logs) appendFileSync(log, entry)
  })
}

/** Deletes refs of our own, loose or packed, even if their objects are gone. */
export async function deleteRefs(location: Location, names: readonly string[]): Promise<void> {
  const { commonDir } = location
  const packed = join(commonDir, 'packed-refs')
  const files = names.map((name) => join(commonDir, name))
  await withRefLocks(location, [...files, packed], (commit) => {
    const before = readIfPresent(packed)?.toString('latin1') ?? ''
    const going = new Set(names.map(pathFromText))
    const after = before.replace(/^\w{40} (.*)\n(\^.*\n)?/gm, (record, name: TreePath) =>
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
  const listing = await gitText(repository, [
    'for-each-ref',
    '--format=%(refname) %(objectname)',
    prefix,
  ])
  return new Map([...listing.matchAll(/^(\S+) (\w+)$/gm)].map(([, ref, oid]) => [ref!, oid!]))
}

/** Whether `git branch` would take exactly this name. */
export async function isBranchName(repository: Repository, name: string): Promise<boolean> {
  if (name.includes('\0')) return false
  const args = ['check-ref-format', '--branch', name]
  return name !== '' && (await gitText(repository, args, { expect: [128] })) === name
}
