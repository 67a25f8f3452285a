import t from '../../support/tap.js'
import { push } from '../../../src/hop/commands/push.js'
import { undo } from '../../../src/hop/commands/undo.js'
import { withScope } from '../../../src/system/command-scope.js'
import { assertSettled, projectOf } from '../../support/landing.js'
import { withRemote } from '../../support/remotes.js'
import { failure, landIn, landTask, task } from '../../support/tasks.js'

const INIT = 'git submodule -q update --init'
const fix = (text) => `${INIT}; cd lib; echo ${text} > file; git commit -qam fix`

const { sandbox, repo, clone } = withRemote(t)
sandbox.repo({ file: 'old\n' }, 'lib').git('clone', '-q', '--bare', '.', '../lib.git')
repo.sh(`git submodule -q add ${sandbox.dir}/lib.git lib; git commit -qm lib; git push -q`)

t.test('edits that would be left out are refused, with or without a checkout', async (t) => {
  const workspace = await task(repo, 'echo x > b')
  for (const script of ['touch lib/new', `rm lib/new; ${INIT}; echo edit > lib/file`]) {
    workspace.sh(script)
    t.match(await failure(landIn(workspace)), { code: 'submodule_edits', data: { paths: ['lib'] } })
  }
})

t.test("a submodule's commit that only a tag keeps is not given up", async (t) => {
  const workspace = await task(repo, `${fix('tagged')}; git tag mine; git checkout -q HEAD^`)
  t.match(workspace.hop('complete').kept, "the submodule 'lib'")
})

t.test(
  "a new commit is checked, reaches the checkout, and waits for the submodule's remote",
  async (t) => {
    const command = ['sh', '-c', `${INIT} && grep -q new lib/file`]
    const { publication } = await landTask(repo, fix('new'), { command })
    t.equal(repo.read('lib/file'), 'new\n')
    assertSettled(t, repo)
    t.match(publication, { status: 'held', reason: 'submodule_unpublished' })
    t.match(await failure(push(await projectOf(repo))), { code: 'submodule_unpublished' })
    t.equal((await task(repo, INIT)).read('lib/file'), 'new\n', 'other tasks get it meanwhile')

    repo.sh(/'(git -C [^']+)'/.exec(publication.next)[1].replace('BRANCH', 'main'))
    await push(await projectOf(repo))
    t.equal(clone('colleague', '--recurse-submodules').read('lib/file'), 'new\n')
    await undo(await projectOf(repo))
    t.equal(repo.read('lib/file'), 'old\n', 'an undo moves it back')
  },
)

t.test("the user's edit in a submodule stays, and a push from the workspace counts", async (t) => {
  repo.write({ 'lib/file': 'mine\n' })
  const told = []
  const workspace = await task(repo, `${fix('newer')}; git push -q origin HEAD:refs/heads/topic`)
  const { publication } = await withScope({ tell: (text) => told.push(text) }, () =>
    landIn(workspace),
  )
  t.same([repo.read('lib/file'), publication.status], ['mine\n', 'current'])
  t.match(told, [/'lib' is not at its new commit/])
})

t.test('with no checkout of the submodule, the hold names the workspace', async (t) => {
  repo.git('submodule', 'deinit', '-q', '-f', 'lib')
  const workspace = await task(repo, `${fix('newest')}; git tag v2`)
  t.match((await landIn(workspace)).publication.next, `git -C ${workspace.root}/lib push`)
  t.match(workspace.hop('complete', '--summary', 'Done').kept, "the submodule 'lib'", 'which stays')
})

t.test("a submodule's own submodule is copied, waited for and kept too", async (t) => {
  const { sandbox, repo } = withRemote(t)
  const bare = (place, name) => place.git('clone', '-q', '--bare', '.', `../${name}.git`)
  const add = (name) =>
    `git submodule -q add ${sandbox.dir}/${name}.git ${name}; git commit -qm add`
  bare(sandbox.repo({ file: 'old\n' }, 'inner'), 'inner')
  const outer = sandbox.repo({ file: '' }, 'outer')
  outer.sh(add('inner'))
  bare(outer, 'outer')
  repo.sh(`${add('outer')}; ${INIT} --recursive; git push -q`)
  const workspace = await task(
    repo,
    `${INIT} --recursive; cd outer/inner; echo new > file; git commit -qam new
    cd ..; git commit -qam bump; git push -q origin HEAD:main`,
  )
  t.match((await landIn(workspace)).publication, { status: 'held', message: /submodule 'inner'/ })
  t.equal(repo.read('outer/inner/file'), 'new\n')
  assertSettled(t, repo)
  t.match(workspace.hop('complete', '--summary', 'Done').kept, "the submodule 'outer'")
})
