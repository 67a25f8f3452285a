import fs from 'node:fs'
import { join } from 'node:path'
import t from './support/tap.js'
import { subjects, withRemote } from './support/remotes.js'
import { packageRoot } from './support/sandbox.js'

t.test("the README's first steps work as printed, and publish nothing", async (t) => {
  const page = fs.readFileSync(join(packageRoot, 'README.md'), 'utf8')
  const section = page.slice(page.indexOf('## Try it without an agent'))
  const [rollback, landing] = section.match(/(?<=^```sh\n)[^]*?(?=^```)/gm)!
  const { repo, remote } = withRemote(t)
  const [files, published] = [repo.picture(), remote.git('for-each-ref')]
  repo.sh(rollback)
  t.same(repo.picture(), files)
  repo.sh(landing)
  t.same(subjects(repo, 'HEAD'), ['Add a greeting', 'first'])
  t.equal(repo.git('status', '--porcelain'), '')
  t.equal(remote.git('for-each-ref'), published)
})
