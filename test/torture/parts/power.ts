// Power loss: the order of writes and syncs is checked, and then unsynced files are really emptied.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import type { Place } from '../../support/sandbox.js'
import { afterRestart } from '../harness/restart.js'
import type { Call } from '../harness/supervise.js'
import { Unsynced } from '../harness/unsynced.js'
import { chosen, strike, type Trial } from './faults.js'

const USERS_FILE = /^(?!\.git$|\.git\/|\.\.|\.hop|\.hyperion)/
const WAL = /\.db-wal$/
const BACKUP = /^\.git\/hyperion\/bases\/(?!.*\.hop-tmp$)/
const PIN = /^\.git\/refs\/(hop\/states|hyperion)\/(?!.*\.lock$)/
const BRANCH = /^\.git\/refs\/heads\/main$/
const REPLACED_WHOLE = /^\.git\/(index|packed-refs|refs\/(heads\/main|hop\/accepted))$/

export async function powerLoss(trial: Trial) {
  const { stage, tally } = trial
  stage.restore('finished')
  tally.count('calls checked for their order', stage.calls.length)
  await tally.attempt('the order', () => checkOrder(stage.repo, stage.calls))

  // Just before a sync, the most is at stake.
  const syncs = stage.steps.filter(({ name, path }) => name === 'sync' && !path.includes('objects'))
  for (const step of chosen(trial, syncs)) {
    const ran = await strike(trial, step, 'kill')
    if (!ran) continue
    tally.count('power cuts')
    for (const path of atRisk(ran.calls)) fs.truncateSync(stage.repo.path(path))
    await tally.attempt(`power cut at ${step.label}`, () =>
      afterRestart(stage.repo, () => stage.verify(ran)),
    )
  }
}

/** SQLite and Git answer for their own files. */
function atRisk(calls: Call[]) {
  return [...Unsynced.after(calls).data].filter((path) => !/^\.git\/|\.db(-\w+)?$/.test(path))
}

function checkOrder(repo: Place, calls: Call[]) {
  const unsynced = new Unsynced()
  const lastRecord = calls.findLast(({ name, path }) => name === 'write' && WAL.test(path))
  const pinned: string[] = []
  let isRecorded = false
  for (const call of calls) {
    const { name, path, to = path } = call
    const need = (what: string, late: string[]) =>
      assert.ok(late.length === 0, `'${name} ${to}' comes before ${what} is synced: ${late}`)
    const unsyncedData = (pattern: RegExp) => [...unsynced.data].filter((at) => pattern.test(at))
    const changes = !['sync', 'syncfs', 'watch'].includes(name)

    if (changes && (USERS_FILE.test(to) || BRANCH.test(to))) {
      need('the intent', isRecorded ? unsyncedData(WAL) : ['there is none'])
      need('a backup', unsynced.matching(BACKUP))
    }
    if (name === 'rename' && REPLACED_WHOLE.test(to)) {
      need('its content', unsynced.data.has(path) ? [path] : [])
    }
    // The last record is the one that forgets the intent.
    if (call === lastRecord || (changes && BRANCH.test(to))) {
      need('a rewritten file', unsynced.matching(USERS_FILE))
    }
    if (name === 'write' && WAL.test(path)) {
      need('a pin', unsyncedData(PIN))
      need(
        'a pinned object',
        pinned.filter((object) => unsynced.data.has(object)),
      )
    }
    if (name === 'sync' && WAL.test(path)) {
      need('a backup', unsyncedData(BACKUP))
      isRecorded = true
    }
    if (call.to && PIN.test(to)) pinned.push(...objectsOf(repo, to))
    unsynced.apply(call)
  }
}

function objectsOf(repo: Place, pin: string) {
  const listing = repo.git('rev-list', '--objects', '--no-object-names', pin.slice('.git/'.length))
  return listing.split('\n').map((oid) => `.git/objects/${oid.slice(0, 2)}/${oid.slice(2)}`)
}
