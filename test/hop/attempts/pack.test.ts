import t from '../../support/tap.js'
import { begin } from '../../support/attempts.js'
import { setUp } from '../../support/landing.js'

t.test("gc packs the states' refs as Git would, and no others", async (t) => {
  const { repo } = setUp(t)
  repo.sh('git tag -a v1 -m v1; git branch é; git pack-refs --all; git branch loose')
  begin(repo).ws.sh('echo new > new; git hop land --summary B; git hop complete --summary B')
  repo.write({ '.git/refs/hop/states/C_damaged': '' })
  const listed = () => repo.git('for-each-ref', '--format=%(refname) %(objectname) %(*objectname)')
  const before = listed()

  repo.hop('gc', '--all')
  t.equal(listed(), before)
  t.equal(repo.sh('ls .git/refs/hop/states; ls .git/refs/heads'), 'C_damaged\nloose\nmain')
  repo.sh('rm .git/refs/hop/states/C_damaged')
  const ours = repo.sh('grep -v "refs/heads/main" .git/packed-refs')
  repo.sh('git pack-refs --all')
  t.equal(repo.sh('grep -Ev "heads/(main|loose)|hop/accepted" .git/packed-refs'), ours)
  t.same(repo.hop('doctor').problems, [])
})
