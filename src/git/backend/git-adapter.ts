// Objects and refs through Git's own plumbing. It works on every repository that Git does.
import { randomUUID } from 'node:crypto'
import { rmSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { syncTogether } from '../../system/durable.js'
import { errorCode } from '../../system/errors.js'
import { matchesId } from '../repository/object-format.js'
import type { Repository } from '../repository/repository.js'
import { nulTerminated } from '../repository/run.js'
import { PRIVATE_REF_SETTINGS } from '../repository/run-sync.js'
import type { Adapter } from './adapter.js'
import { type AnswerLength, BatchProcess, oneLine } from './batch-process.js'

// By default Git maps packs without limit, and a server would keep them.
const SMALL_MAPS = ['-c', 'core.packedGitWindowSize=1m', '-c', 'core.packedGitLimit=16m']
// A Git too old for GIT_NO_LAZY_FETCH may try to fetch, and then finds no protocol allowed.
const NO_FETCHING = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' }
const TYPE_BY_MODE: Record<number, string> = { 0o040000: 'tree', 0o160000: 'commit' }
const COMMITTED = 'commit: ok\n'

export function gitAdapter({ commonDir, env: callers }: Repository): Adapter {
  const env = {
    ...callers,
    ...NO_FETCHING,
    GIT_DIR: commonDir,
    // With 0, `hash-object` would keep its answer back for ever.
    GIT_FLUSH: '1',
    GIT_NO_REPLACE_OBJECTS: '1',
    LC_ALL: 'C',
  }
  const batch = (args: string[], answerLength?: AnswerLength): BatchProcess =>
    new BatchProcess([...SMALL_MAPS, ...args], env, `${commonDir}/objects/pack`, answerLength)
  const hashObject = ['hash-object', '-w', '--no-filters', '--stdin-paths']
  const reader = batch(['cat-file', '--batch'], headerAndContent)
  const writers = {
    blob: batch(hashObject),
    commit: batch([...hashObject, '-t', 'commit', '--literally']),
  }
  const treeWriter = batch(['mktree', '-z', '--missing', '--batch'])
  const refWriter = batch(
    [...PRIVATE_REF_SETTINGS, 'update-ref', '--no-deref', '--stdin'],
    (start) =>
      start.includes(COMMITTED) ? start.indexOf(COMMITTED) + COMMITTED.length : undefined,
  )

  return {
    async read(oid) {
      // Git dies of some kinds of damage, and passes over others.
      const answer = await reader.ask(`${oid}\n`).catch((error: unknown) => {
        if (errorCode(error) !== 'git_failed') throw error
      })
      if (!answer) return undefined
      const start = oneLine(answer)!
      const [, type = ''] = answer.toString('latin1', 0, start).split(' ')
      const content = answer.subarray(start, -1)
      return matchesId(oid, type, content) ? content : undefined
    },

    async write(type, bytes) {
      // `git gc` removes files of this prefix, should a kill leave one.
      const file = `${commonDir}/objects/tmp_obj_${randomUUID()}`
      try {
        writeFileSync(file, bytes, { mode: 0o600 })
        const quoted = file.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')
        return idIn(await writers[type].ask(`"${quoted}"\n`))
      } finally {
        rmSync(file, { force: true })
      }
    },

    async writeTree(entries) {
      const records = [...entries].map(
        ([name, { mode, oid }]) =>
          `${mode.toString(8)} ${TYPE_BY_MODE[mode] ?? 'blob'} ${oid}\t${name}`,
      )
      return idIn(await treeWriter.ask(nulTerminated([...records, ''])))
    },

    async writeRef(name, oid) {
      await refWriter.ask(`start\nupdate ${name} ${oid}\ncommit\n`)
      // Git syncs the file that it writes, but not the folder in which it then renames it.
      await syncTogether([dirname(`${commonDir}/${name}`), `${commonDir}/reftable`])
    },
  }
}

/** `<id> <type> <size>`, the content and a newline; or `<id> missing` alone. */
function headerAndContent(start: Buffer): number | undefined {
  const header = oneLine(start)
  const size = header && start.toString('latin1', 0, header).split(' ')[2]
  return header && size ? header + Number(size) + 1 : header
}

function idIn(answer: Buffer): string {
  return answer.toString().trim()
}
