import fs from 'node:fs'
import { join } from 'node:path'
import t from '../support/tap.js'
import { packageRoot, Sandbox } from '../support/sandbox.js'

/** With the aliases exactly as the manual prints them. */
function newRepo(t) {
  const repo = new Sandbox(t).repo({ 'src/a.txt': 'a', 'b.txt': 'b' })
  const page = fs.readFileSync(join(packageRoot, 'docs/aliases.md'), 'utf8')
  fs.appendFileSync(join(repo.env.HOME, '.gitconfig'), /```ini\n([^]*?)```/.exec(page)[1])
  return repo
}

t.test('plain aliases take paths from the directory that they are called in', async (t) => {
  const repo = newRepo(t)
  repo.git('save')
  repo.write({ 'src/a.txt': 'changed', 'b.txt': 'changed' })
  t.match(repo.git('since'), '+changed')
  repo.cd('src').git('oops', '--', 'a.txt')
  t.same([repo.read('src/a.txt'), repo.read('b.txt')], ['a', 'changed'])
})

t.test('shell aliases', async (t) => {
  const repo = newRepo(t).write({ 'note.txt': 'mine' })
  t.equal(repo.cd('src').run('git', ['try', 'sh', '-c', 'rm a.txt && exit 5']).status, 5)
  t.equal(repo.read('src/a.txt'), 'a')
  repo.git('sweep')
  t.notOk(repo.exists('note.txt'))
  repo.git('oops')
  t.equal(repo.read('note.txt'), 'mine')

  const workspace = repo.cd(repo.git('hop', 'begin', 'edit')).write({ 'b.txt': 'landed' })
  workspace.cd('src').git('ship', 'Edit b', 'true')
  t.same([repo.read('b.txt'), repo.git('log', '-1', '--format=%s')], ['landed', 'Edit b'])
  t.equal(repo.run('git', ['catch-up']).status, 0)
})
