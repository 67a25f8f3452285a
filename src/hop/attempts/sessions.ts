import { digest } from '../../system/digest.js'
import { withLock } from '../../system/lock.js'
import { storableName } from '../../system/secrets.js'
import { lockFileOf } from '../locks.js'
import type { Project } from '../project.js'
import { type Attempt, selectAttempts } from '../store/attempts.js'
import { cleanText } from './limits.js'

export function sessionKey(typed: string): Promise<string> {
  return storableName(cleanText('session', typed))
}

/** The attempt that the session was last in. Prompts of one session take turns. */
export function withSession<T>(
  project: Project,
  key: string | undefined,
  action: (attempt: Attempt | undefined) => Promise<T>,
): Promise<T> {
  if (key === undefined) return action(undefined)
  const clauses = 'WHERE id = (SELECT attempt_id FROM sessions WHERE name = ?)'
  return withLock(lockFileOf(project, `session-${digest(key).slice(0, 2)}`), () =>
    action(selectAttempts(project, clauses, key)[0]),
  )
}

export function moveSessions({ database }: Project, from: string, to: string): void {
  database.run('UPDATE sessions SET attempt_id = ? WHERE attempt_id = ?', to, from)
}
