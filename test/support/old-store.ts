// The archives of test/fixtures/stores, unpacked as if they had been made right there.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { join } from 'node:path'
import { blobId } from '../../src/git/repository/object-format.js'
import { withDatabase } from '../torture/harness/interrupted.js'
import type { Place } from './sandbox.js'

/**
 * Hyperion's store of format 1, in place of an empty repository. It has a rollback that was killed
 * before its first write, and a repository that an earlier one had moved aside.
 */
export function unpackOldStore(repo: Place) {
  unpackStores(repo.cd('..'), '0.1.0.tar.gz')
  repo.sh(`rm -rf .hop .git/worktrees .hyperion/rewrite/*-??
    git init -q --template= .hyperion/aside/0123456789ab/lib
    echo cloned > .hyperion/aside/0123456789ab/lib/file`)

  withDatabase(repo.path('.hyperion/store.db'), (database) => {
    for (const { seq, record } of database.prepare('SELECT * FROM log').all()) {
      const json = record.slice(record.indexOf('{')).replaceAll(`${MADE_IN}/repo`, repo.root)
      const sql = 'UPDATE log SET record = ? WHERE seq = ?'
      database.prepare(sql).run(`${blobId(Buffer.from(json))} ${json}`, seq)
    }
  })
  return repo
}

/** Runs the next commands, and throws unless all of that store has arrived. */
export function assertMovedWhole(repo: Place) {
  const atCheckpoint = () =>
    assert.equal(
      repo.sh('cat a .env link many/70; git show :a; wc -c < large | tr -d " "; ls -d empty'),
      'edited\nKEY=1\nedited\n70\nstaged\n1100000\nempty',
    )
  repo.hyperion('gc')
  atCheckpoint()
  repo.hyperion('redo')
  assert.deepEqual([repo.read('a'), repo.exists('large')], ['attempt\n', false])
  repo.hyperion('rollback', 'first')
  atCheckpoint()

  const { problems, aside, leftovers } = repo.hyperion('doctor')
  assert.deepEqual([problems, leftovers, aside.length], [[], 0, 1])
  assert.equal(repo.cd(aside[0]).read('lib/file'), 'cloned\n')
  assert.equal(repo.sh('find .hyperion -type f ! -name journal.json'), '.hyperion/.gitignore')
  assert.equal(repo.sh('ls -A .hyperion'), '.gitignore\ncheckpoints')
  assert.equal(repo.run('grep', ['-r', 'first', '.hyperion']).status, 1, 'a label is left')
}

export const STORES = join(import.meta.dirname, '..', 'fixtures', 'stores')
const MADE_IN = '/tmp/git-hop-hyperion-fixture'

/** Fills `top` with `repo` and what lies beside it, and returns the ids that the archive names. */
export function unpackStores(top: Place, archive: string) {
  fs.rmSync(top.path('repo'), { recursive: true, force: true })
  fs.mkdirSync(top.root, { recursive: true })
  top.ok('tar', ['-xpzf', join(STORES, archive), '--no-same-owner'])
  const links = /(\/hop-\w+\/(\.git|gitdir|hop-root|owner)|\/journal\.json)$/
  for (const name of fs.readdirSync(top.root, { recursive: true }) as string[]) {
    if (links.test(name)) top.write({ [name]: top.read(name).replaceAll(MADE_IN, top.root) })
  }
  return { repo: top.cd('repo'), ...JSON.parse(top.read('ids.json')) }
}
