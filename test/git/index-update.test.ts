import t from '../support/tap.js'
import { draftIndex } from '../../src/git/index/index-update.js'
import { openRepository } from '../../src/git/repository/repository.js'
import { diffTrees } from '../../src/git/diff/tree-listing.js'
import { Sandbox } from '../support/sandbox.js'

// What may have happened to the files between the writing of a landing and its projection.
const MEANWHILE = {
  nothing: ':',
  'an edit': 'echo mine >a',
  'a deleted file is back': 'echo mine >gone',
  'a new file is gone': 'rm d/new',
  'a file is a directory': 'rm a; mkdir a; echo >a/mine',
  'a directory is a link': 'mv d e; ln -s e d',
  'modes are distrusted': 'git config core.fileMode false',
}

for (const [name, script] of Object.entries(MEANWHILE)) {
  t.test(`a draft holds exactly the edits: ${name}`, async (t) => {
    const repo = new Sandbox(t).repo({ a: 'a\n', gone: 'gone\n', 'd/same': 'same\n' })
    repo.sh('echo A >a; rm gone; echo new >d/new; chmod +x d/new')
    const [to, from] = [repo.commit(), repo.git('rev-parse', 'HEAD^')]
    repo.sh(`git reset -q ${from}; ${script}`)
    const repository = openRepository({ cwd: repo.root, env: repo.env })
    const edits = await diffTrees(repository, from, to)
    await draftIndex(repository, 'hop', { edits, skipWorktree: [], assumeUnchanged: [] })

    const draft = repo.withEnv({ GIT_INDEX_FILE: repo.path('.git/index.hop-draft') })
    t.equal(draft.git('diff-index', '--cached', to), '')
    t.equal(repo.git('diff-index', '--cached', from), '', 'the real index is as it was')
    if (name === 'nothing') t.equal(draft.git('diff-files'), '', 'it has stat data')
  })
}
