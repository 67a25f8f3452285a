// What people call attempts. A name may come from a prompt, so it never goes into a commit or a ref.
import { UsageError } from '../../system/errors.js'
import { redact } from '../../system/secrets.js'
import type { Project } from '../project.js'
import type { Attempt } from '../store/attempts.js'
import type { State } from '../store/state-format.js'

const VALID_NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._/-]{0,63}$/u
const ID_PREFIX = /^(at|[a-z])_/i
const MAX_WORDS = 3
const MAX_WORD_LENGTH = 16
const FILLER = new Set(
  `a an and are as at be by can could for from i in is it its me my of on or our please should so
  that the this to we when with would you`.split(/\s+/),
)

/** The name of an attempt, or of a state's attempt. A state that has none goes by its id. */
export function attemptNameOf(project: Project, subject: State | Attempt): string {
  if ('name' in subject) return subject.name
  return subject.attemptId ? project.attempts.get(subject.attemptId).name : subject.id
}

export function looksLikeId(text: string): boolean {
  return ID_PREFIX.test(text)
}

export async function requireValidName(name: string): Promise<void> {
  if ((await redact(name)) !== name) {
    throw new UsageError('bad_name', 'the name holds a credential', { next: 'choose another' })
  }
  if (VALID_NAME.test(name) && !looksLikeId(name)) return
  const why = looksLikeId(name) ? 'starts like an id' : 'is not a valid name'
  throw new UsageError('bad_name', `'${name}' ${why}`, {
    next: "use up to 64 letters, digits, dots, dashes and slashes, as in 'retry-requests'",
  })
}

/** A name can be given again once its attempt is over, and then means the newer one. */
export function requireFreeName(project: Project, name: string): void {
  if (!project.attempts.isNameInUse(name)) return
  throw new UsageError('name_in_use', `there is already an attempt named '${name}'`, {
    next: `choose another name, or go on with that one: 'git hop prompt --from ${name} PROMPT'`,
  })
}

/** The first telling words of `text`, numbered if any attempt has had that name. */
export function nameFrom(project: Project, text: string): string {
  const words = (text.slice(0, 500).match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}_'\u2019]*/gu) ?? [])
    .filter((word) => !looksLikeId(word))
    .map((word) =>
      [...word.toLowerCase().replace(/['\u2019]/g, '')].slice(0, MAX_WORD_LENGTH).join(''),
    )
    .filter((word) => !FILLER.has(word))
  return unusedName(project, words.slice(0, MAX_WORDS).join('-') || 'task')
}

/** `stem`, or else `stem-2`, `stem-3` and so on. */
export function unusedName(project: Project, stem: string): string {
  const used = new Set(project.attempts.namesStartingWith(stem))
  let name = stem
  for (let number = 2; used.has(name); number++) name = `${stem}-${number}`
  return name
}
