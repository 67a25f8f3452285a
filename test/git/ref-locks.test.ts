import fs from 'node:fs'
import t from '../support/tap.js'
import { clearOwnRefLocks } from '../../src/git/refs/ref-locks.js'
import { setRef } from '../../src/git/refs/write.js'
import { openRepository } from '../../src/git/repository/repository.js'
import { Sandbox } from '../support/sandbox.js'

const NOTE = 'touch .git/hop-refs/note~refs~hop~x'
const LOCK = '.git/refs/hop/x.lock'
const LEFT: [name: string, script: string, isOurs: boolean][] = [
  ['noted and still empty', `${NOTE} ${LOCK}`, true],
  ['noted and written', `${NOTE}; git pack-refs --all --no-prune; echo id > ${LOCK}`, true],
  ['not noted', `touch ${LOCK}`, false],
  [
    'noted, but gc may be pruning the ref',
    `git pack-refs --all --no-prune; ${NOTE} ${LOCK}`,
    false,
  ],
  [
    'noted, but gc may be expiring its log',
    `mkdir .git/logs/refs/hop; ${NOTE} ${LOCK} .git/logs/refs/hop/x`,
    false,
  ],
]

for (const [name, script, isOurs] of LEFT) {
  t.test(`the lock of a private ref, ${name}, ${isOurs ? 'goes' : 'is named'}`, async (t) => {
    const repo = new Sandbox(t).repo({ a: 'a' })
    const repository = openRepository({ cwd: repo.root, env: repo.env })
    await setRef(repository, 'refs/hop/x', repo.git('rev-parse', 'HEAD'))
    const next = repo.commit()
    repo.sh(script)
    await clearOwnRefLocks(repository)
    t.same(fs.readdirSync(repo.path('.git/hop-refs')), ['mutex'])
    const moved = setRef(repository, 'refs/hop/x', next)
    if (isOurs) await moved
    else await t.rejects(moved, { code: 'git_locked', message: /refs\/hop\/x\.lock/ })
    t.same([repo.exists(LOCK), repo.git('rev-parse', 'refs/hop/x') === next], [!isOurs, isOurs])
  })
}
