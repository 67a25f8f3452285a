// The archives of test/fixtures/stores, unpacked as if they had been made right there.
import fs from 'node:fs'
import { join } from 'node:path'
import type { Place } from './sandbox.js'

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
