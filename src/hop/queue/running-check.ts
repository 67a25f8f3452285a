// Keeps the running check, with the end of its output, where `board` and the page can read it.
import type { Project } from '../project.js'
import { redactEach } from '../store/evidence.js'
import type { StoredCheck } from '../store/queue.js'
import { CappedOutput, KEPT_AT_EACH_END } from '../workspaces/provision/capped-output.js'
import type { OutputListener } from '../workspaces/provision/captured-run.js'

const STORE_EVERY_MS = 250

export async function whileShown<T>(
  project: Project,
  { entryId, members, command }: Omit<StoredCheck, 'startedAt' | 'output'>,
  run: (listener: OutputListener) => Promise<T>,
): Promise<T> {
  const check = { entryId, members, command: await redactEach(command), startedAt: Date.now() }
  project.queue.setRunningCheck({ ...check, output: '' })

  const output = new CappedOutput()
  // A word is held back until it is whole, since half a credential would not be recognized.
  let lastWord = ''
  let isStale = false
  const listener = (text: string): void => {
    const whole = /^[^]*\s/.exec(text)?.[0]
    if (whole) output.add(lastWord + whole)
    lastWord = whole ? text.slice(whole.length) : (lastWord + text).slice(0, KEPT_AT_EACH_END)
    isStale ||= !!whole
  }
  const store = async (): Promise<void> => {
    if (!isStale) return
    isStale = false
    const end = (await output.redacted()).slice(-KEPT_AT_EACH_END)
    project.queue.setRunningCheck({ ...check, output: end })
  }
  let storing = Promise.resolve()
  // The check goes on even if its output cannot be shown.
  const timer = setInterval(() => (storing = storing.then(store).catch(() => {})), STORE_EVERY_MS)
  try {
    return await run(listener)
  } finally {
    clearInterval(timer)
    await storing
    project.queue.clearRunningCheck(entryId)
  }
}
