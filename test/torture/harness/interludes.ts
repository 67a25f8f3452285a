// What a user may do between a crash and the next command.
import fs from 'node:fs'
import type { Place } from '../../support/sandbox.js'

export const MINE = 'written after the crash\n'

export const INTERLUDES = {
  /** Every scenario that rewrites files rewrites `a`. */
  edit: (repo: Place) => fs.appendFileSync(repo.path('a'), MINE),
  commit: (repo: Place) => {
    repo.write({ mine: MINE })
    insist(repo, 'add', 'mine')
    insist(repo, 'commit', '-qm', 'Mine')
  },
  /** Git may refuse this over half-written files, and then nothing has happened. */
  switch: (repo: Place) => void insist(repo, 'switch', '-q', 'side'),
}
export type Interlude = keyof typeof INTERLUDES

/** A branch for `switch`, one commit ahead. */
export function addSideBranch(repo: Place) {
  repo.sh(
    'git switch -qc side; echo side > side; git add side; git commit -qm Side; git switch -q -',
  )
}

/** Where Git names a lock and says to remove it, the user does. */
function insist(repo: Place, ...args: string[]) {
  const { status, stderr } = repo.run('git', args)
  const lock = /Unable to create '(.*\.lock)': File exists/.exec(stderr)?.[1]
  if (lock) fs.rmSync(lock)
  if (lock) insist(repo, ...args)
  else if (status !== 0 && !/would be \w+ by checkout/.test(stderr)) throw new Error(stderr)
}
