import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Location } from './discovery.js'
import { readRef } from './head.js'
import { clearOwnLock, draftOf, lockWithDraft } from './lock-file.js'
import { type Callback, native, type NativeRepository, nodegit, openLibrary } from './nodegit.js'
import { syncTogether } from './objects.js'
import type { Repository } from './repository.js'
import { git, gitText } from './run.js'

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

const NO_COMMIT = '0'.repeat(40)

/** Points a ref of our own at `oid`, durably, so that `git gc` keeps the object. */
export async function pinRef(location: Location, name: string, oid: string): Promise<void> {
  const { repository } = await openLibrary(location)
  await native((done) => nodegit<Binding>().Reference.create(repository, name, oid, 1, 'hop', done))
  const file = join(location.commonDir, name)
  await syncTogether([file, dirname(file)])
}

/**
 * Sets a ref that is written again and again, in a way that a kill cannot leave locked. The caller
 * holds a kernel lock. If Git has the ref locked, it stays as it is.
 */
export function mirrorRef(location: Location, name: string, oid: string): void {
  const file = join(location.commonDir, name)
  clearOwnLock(file, 'hop')
  if (readRef(location, name) === oid) return
  mkdirSync(dirname(file), { recursive: true })
  try {
    writeFileSync(draftOf(file, 'hop'), `${oid}\n`, { flush: true })
    lockWithDraft(file, 'hop')?.commit()
  } finally {
    clearOwnLock(file, 'hop')
  }
}

export interface RefMove {
  ref: string
  /** Null if the ref must not exist yet. */
  from: string | null
  to: string
  /** For the reflog. */
  reason: string
}

/** Compare-and-swap. Throws, with the ref unchanged, unless it is at `from`. */
export async function moveRef(
  repository: Repository,
  { ref, from, to, reason }: RefMove,
): Promise<void> {
  await git(repository, ['update-ref', '--create-reflog', '-m', reason, ref, to, from ?? NO_COMMIT])
}

/** Deletes a ref that is at `oid`, even if that object is gone. */
export async function deleteRef(repository: Repository, ref: string, oid: string): Promise<void> {
  await git(repository, ['update-ref', '-d', ref, oid])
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

/** `main` for `refs/heads/main`. */
export function branchName(ref: string): string {
  return ref.replace(/^refs\/heads\//, '')
}

/** Whether `git branch` would take exactly this name. */
export async function isBranchName(repository: Repository, name: string): Promise<boolean> {
  if (name.includes('\0')) return false
  const args = ['check-ref-format', '--branch', name]
  return name !== '' && (await gitText(repository, args, { expect: [128] })) === name
}

/** The worktree that has this branch checked out, if any. */
export async function worktreeOn(repository: Repository, ref: string): Promise<string | undefined> {
  const listing = await gitText(repository, ['worktree', 'list', '--porcelain', '-z'])
  const entry = listing.split('\0\0').find((each) => each.split('\0').includes(`branch ${ref}`))
  return entry?.split('\0')[0]!.slice('worktree '.length)
}
