import { digest } from '../../system/digest.js'
import { withLock } from '../../system/lock.js'
import { storableName } from '../../system/secrets.js'
import { lockFile } from '../locks.js'
import type { Project } from '../project.js'
import { type Attempt, attemptOfSession } from '../store/attempts.js'
import { cleanText } from './limits.js'

export function sessionKey(typed: string): Promise<string> {
  return storableName(cleanText('session', typed))
}

/** Runs `action` with the attempt that the session was last in. A session's prompts take turns. */
export function withSession<T>(
  project: Project,
  key: string | undefined,
  action: (attempt: Attempt | undefined) => Promise<T>,
): Promise<T> {
  if (key === undefined) return action(undefined)

  return withLock(lockFile(project, `session-${digest(key).slice(0, 2)}`), () =>
    action(attemptOfSession(project, key)),
  )
}
