// What must hold of any repository, whatever happened in it.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import type { Place } from '../../support/sandbox.js'

/** `git fsck` reads every object, ref, reflog, index and worktree entry. */
export function assertGitIsSound(repo: Place, when: string) {
  const { status, stdout, stderr } = repo.run('git', ['fsck', '--no-dangling', '--no-progress'])
  const said = (stdout + stderr).replace(/^(bad sha1 file|notice): .*\n/gm, '')
  assert.ok(status === 0 && said === '', `git fsck ${when}: ${said}`)
}

export function locksIn(repo: Place) {
  const names = fs.readdirSync(repo.path('.git'), { recursive: true }) as string[]
  // Those in our own folders are `flock`s, whose files stay.
  return names
    .filter((name) => !/(^|\/)(hop|hyperion)\/[^/]+\.db\.lock$/.test(name))
    .filter((name) => /(\.lock|\/locked|packed-refs\.new)$/.test(name))
}

export function assertNoLock(repo: Place) {
  const locks = locksIn(repo)
  assert.ok(locks.length === 0, `locks are left: ${locks}`)
}

/** Compares pictures of a tree, and names the paths that differ. */
export function differences(a: object, b: object, ignored: string[] = []) {
  const paths = [...new Set([...Object.keys(a), ...Object.keys(b)])]
  return paths.filter((path) => a[path] !== b[path] && !ignored.includes(path))
}
