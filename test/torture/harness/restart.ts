import os from 'node:os'
import type { Place } from '../../support/sandbox.js'
import { withDatabase } from './interrupted.js'

/**
 * Runs `action` as if the machine had just started. A power cut changes no ctime, and a test that
 * damages files must; so the times in Hyperion's log are moved up to now.
 */
export async function afterRestart<T>(repo: Place, action: () => Promise<T>, meanwhile?) {
  if (repo.exists('.git/hyperion/created')) {
    const sql = 'UPDATE log SET finishedAt = ? WHERE finishedAt IS NOT NULL'
    withDatabase(repo.path('.git/hyperion/store.db'), (store) => store.prepare(sql).run(Date.now()))
  }
  await meanwhile?.()
  const { uptime } = os
  os.uptime = () => 0
  try {
    return await action()
  } finally {
    os.uptime = uptime
  }
}
