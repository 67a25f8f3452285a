import t from '../../support/tap.js'
import { setUp } from '../../support/landing.js'
import { failure, landIn, landTask, reconcile, refreshIn, task } from '../../support/tasks.js'

const check = { command: ['true'] }

t.test(
  "a reconciliation is Git's own conflict; only a text conflict needs no 'git add'",
  async (t) => {
    const files = { text: 'old\n', tool: 'old\n', binary: '\0old', gone: 'old\n', kept: 'old\n' }
    const { repo } = setUp(t, { ...files, '.gitattributes': 'kept -merge\n' })
    const write = (side) =>
      `for f in text tool kept added; do echo ${side} > $f; done; printf '\\0${side}' > binary`
    const workspace = await task(repo, `${write('theirs')}; echo theirs > gone`)
    await landTask(repo, `${write('ours')}; rm gone`)
    const { there } = await reconcile(workspace)
    t.equal(
      there.git('status', '--porcelain'),
      'AA added\nUU binary\nDU gone\nUU kept\nUU text\nUU tool',
    )

    there.sh(`git checkout -q --theirs added; git checkout -q --merge text
    git -c mergetool.take.cmd='cp "$REMOTE" "$MERGED"' mergetool -y --tool=take tool`)
    t.match(await failure(landIn(there, check)), {
      code: 'markers_remain',
      data: { paths: ['text'] },
    })
    there.git('checkout', '--ours', 'text')
    t.match(await failure(landIn(there, check)), {
      code: 'unmerged_paths',
      data: { paths: ['binary', 'gone', 'kept'] },
    })
    there.sh('git checkout -q --theirs binary; git add binary kept; git rm -q gone')
    await landIn(there, check)
    t.same(
      ['added', 'binary', 'kept', 'text', 'tool'].map((name) => repo.read(name)),
      ['theirs\n', '\0theirs', 'ours\n', 'ours\n', 'theirs\n'],
    )
    t.same(
      [repo.exists('gone'), there.exists('tool.orig'), repo.exists('tool.orig')],
      [false, true, false],
    )
    t.equal(there.git('ls-files', '--unmerged'), '')
  },
)

t.test("so is a refresh's, and a lock file's comes with its command", async (t) => {
  const { repo } = setUp(t, { 'web/pnpm-lock.yaml': 'old\n', gone: 'old\n' })
  const workspace = await task(repo, 'echo mine > web/pnpm-lock.yaml; echo mine > gone')
  await landTask(repo, 'echo landed > web/pnpm-lock.yaml; rm gone')
  const { next, data } = await failure(refreshIn(workspace))
  t.match(next, '--ours -- web/pnpm-lock.yaml && (cd web && pnpm install --no-frozen-lockfile)')
  t.equal(workspace.git('status', '--porcelain'), 'DU gone\nUU web/pnpm-lock.yaml')
  repo.hop('gc', '--all')
  t.notOk(workspace.exists('.'), 'it can be parked')
  repo.hop('checkpoint', data.state.id)
  t.equal(workspace.git('status', '--porcelain'), 'DU gone\nUU web/pnpm-lock.yaml', 'after parking')
  workspace.git('checkout', '--ours', 'web')
  await landTask(repo, 'echo 1 > other')
  t.match(
    await failure(refreshIn(workspace)),
    { code: 'unmerged_paths' },
    'the next cannot hide it',
  )
})
