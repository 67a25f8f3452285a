// A store of format 1, as release 0.1.0 left it: with a rollback that was killed before its first
// write, and with a repository that an earlier one had moved aside.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { blobId } from '../../src/git/objects/blob-id.js'
import { withDatabase } from '../torture/harness/interrupted.js'
import { packageRoot, type Place } from './sandbox.js'

const ARCHIVE = join(packageRoot, 'test', 'fixtures', 'stores', '0.1.0.tar.gz')
const MADE_IN = '/tmp/git-hop-hyperion-fixture/repo'

/** Unpacks it over an empty repository, as if it had been made there. */
export function unpackOldStore(repo: Place) {
  repo.sh(`rm -rf .git; tar -xpzf '${ARCHIVE}' --no-same-owner --strip-components=2 ./repo
    rm -rf .hop .git/worktrees .hyperion/rewrite/*-??
    git init -q --template= .hyperion/aside/0123456789ab/lib
    echo cloned > .hyperion/aside/0123456789ab/lib/file`)
  for (const file of repo.sh('ls .hyperion/checkpoints/*/journal.json').split('\n'))
    repo.write({ [file]: repo.read(file).replace(MADE_IN, repo.root) })
  withDatabase(repo.path('.hyperion/store.db'), (database) => {
    for (const { seq, record } of database.prepare('SELECT * FROM log').all()) {
      const json = record.slice(record.indexOf('{')).replaceAll(MADE_IN, repo.root)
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
