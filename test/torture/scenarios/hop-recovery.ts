// After a fault in Hop: the user asks again, and follows the advice of any refusal. That must lead
// to just what the undisturbed command gives.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import type { HopProject } from '../../../src/index.js'
import type { Place } from '../../support/sandbox.js'
import { assertGitIsSound, assertNoLock, differences } from '../harness/health.js'
import { MINE } from '../harness/interludes.js'
import { type Aftermath, sdk, viewOf } from '../harness/stage.js'

/** Asks for the same again, and checks what is special to the scenario. */
export type Again = (hop: HopProject, reported?) => Promise<unknown>

const REFUSED = 23

export async function recover(aftermath: Aftermath, again: Again) {
  const { repo, after, reported, interlude } = aftermath
  const hop = new sdk.HopProject({ cwd: repo.root, env: repo.env, watch: false })
  const refusalOf = (action: Promise<unknown>) =>
    action.then(
      () => undefined,
      (error) => {
        if (error.exitCode === REFUSED || error.code === 'not_initialized') return error
        throw error
      },
    )
  assertGitIsSound(repo, 'before the recovery')

  if (interlude) {
    const refusal = await refusalOf(hop.sync())
    if (interlude === 'edit') takeEditBack(repo)
    if (interlude === 'switch') repo.git('switch', '-q', 'main')
    if (refusal?.code === 'stale_index_commit') {
      repo.sh(/'(git reset[^']*)'/.exec(refusal.next)[1])
      await hop.sync()
      repo.git('commit', '-qm', 'Mine')
    }
    await refusalOf(hop.sync())
  }
  await again(hop, interlude ? undefined : reported)

  const now = viewOf(repo)
  const differing = differences(now.files, after.files, ['mine'])
  assert.ok(differing.length === 0, `the root differs at ${differing}`)
  assert.equal(repo.git('status', '--porcelain'), ' M edited\n?? note')
  if (interlude === 'commit') assert.equal(`${repo.git('show', 'HEAD:mine')}\n`, MINE)
  const subjects = repo.git('log', '--format=%s').split('\n')
  assert.equal(new Set(subjects).size, subjects.length, `something landed twice: ${subjects}`)
  assertNoLock(repo)
  await hop.doctor()
  assertGitIsSound(repo, 'after the recovery')
  await hop.close()
}

function takeEditBack(repo: Place) {
  const text = repo.read('a')
  assert.ok(text.endsWith(MINE), 'the edit is lost')
  fs.writeFileSync(repo.path('a'), text.slice(0, -MINE.length))
}
