import t from '../../support/tap.js'
import { begin } from '../../support/attempts.js'
import { setUp } from '../../support/landing.js'

t.test('post-checkout runs in a new, reused or unparked workspace, as Git runs it', async (t) => {
  const { repo } = setUp(t, { '.gitignore': 'made\n' })
  repo.write({
    '.git/hooks/post-checkout': '#!/bin/sh\necho "$* ${GIT_DIR-}" | tee made >>~/runs\n',
  })
  repo.sh('chmod +x .git/hooks/post-checkout; git worktree add -q --detach ../by-hand')
  const byGit = repo.read('../by-hand/made')
  begin(repo).ws.hop('cancel')
  const { ws, attempt } = begin(repo)
  t.equal(ws.read('made'), byGit)
  repo.hop('gc', '--all')
  repo.hop('checkpoint', attempt.id)
  t.equal(repo.read('../home/runs'), byGit.repeat(4))
  repo.write({ '.git/hooks/post-checkout': '#!/bin/sh\necho no tool; exit 1\n' })
  t.match(begin(repo).notes, [/'post-checkout' hook failed\nno tool/])
})

t.test('hop.teardown runs when a workspace is given up, which waits for it to pass', async (t) => {
  const { repo } = setUp(t, { '.gitignore': '.env\n', '.worktreeinclude': '.env\n' })
  repo.write({ '.env': 'env ' })
  repo.git('config', 'hop.teardown', 'cat ~/ready .env >>~/log && echo $HOP_ATTEMPT_ID >>~/log')
  const [freed, parked] = [begin(repo), begin(repo)]
  t.match(freed.ws.hop('complete', '--summary', 'Done').kept, /'hop.teardown' failed.*\n.*ready/)
  repo.write({ '../home/ready': '', '../home/log': '' })
  t.equal(freed.ws.hop('complete', '--summary', 'Done').workspace, null)
  repo.hop('gc', '--all')
  repo.git('config', 'hop.setup', 'false')
  repo.json('hop', 'begin', 'p')
  const log = repo.read('../home/log').split('\n')
  t.match(log, [`env ${freed.attempt.id}`, `env ${parked.attempt.id}`, /^env AT_/, ''])
})
