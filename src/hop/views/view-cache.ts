// Answers about Git objects, which never change, kept for as long as the process lives and the
// settings stay the same. A board that is drawn again then costs only what has changed since.
import { existsSync } from 'node:fs'
import type { Config } from '../../git/repository/config.js'
import { digest } from '../../system/digest.js'
import { LruCache } from '../../system/lru-cache.js'
import { statStamp } from '../../system/read-file.js'
import type { Project } from '../project.js'

const MAX_ANSWERS = 5000

interface Memory {
  stamp: string
  answers: LruCache<{ answer: unknown; wasLoose: boolean }>
}

const memories = new WeakMap<Config, Memory>()

/**
 * The answer to `question`, which must hold all that it depends on. `treeOf` gives the tree that an
 * answer names, if it does. No ref keeps such a tree, so it is made again if Git has pruned it.
 */
export async function cached<Answer>(
  project: Project,
  question: unknown[],
  ask: () => Promise<Answer>,
  treeOf?: (answer: Answer) => string,
): Promise<Answer> {
  const { answers } = memoryOf(project)
  const isLoose = (answer: Answer): boolean => {
    const tree = treeOf?.(answer)
    const objects = `${project.repository.commonDir}/objects`
    return !!tree && existsSync(`${objects}/${tree.slice(0, 2)}/${tree.slice(2)}`)
  }
  const key = digest(JSON.stringify(question))
  const known = answers.peek(key)
  if (known && (!known.wasLoose || isLoose(known.answer as Answer))) {
    return answers.set(key, known).answer as Answer
  }
  const answer = await ask()
  answers.set(key, { answer, wasLoose: isLoose(answer) })
  return answer
}

/** As `cached`, for questions that are cheaper to ask together. No answer may name a tree. */
export async function cachedEach<Question, Answer>(
  project: Project,
  kind: string,
  questions: readonly Question[],
  ask: (unanswered: Question[]) => Promise<Answer[]>,
): Promise<Answer[]> {
  const { answers } = memoryOf(project)
  const keys = questions.map((question) => JSON.stringify([kind, question]))
  const entries = new Map(keys.map((key) => [key, answers.peek(key)]))
  const open = new Map(
    keys.flatMap((key, index) => (entries.get(key) ? [] : [[key, questions[index]!]])),
  )
  const fresh = open.size > 0 ? await ask([...open.values()]) : []
  for (const [index, key] of [...open.keys()].entries()) {
    entries.set(key, { answer: fresh[index], wasLoose: false })
  }
  return keys.map((key) => answers.set(key, entries.get(key)!).answer as Answer)
}

/** All is forgotten when Git repacks, or when the attributes that steer a merge change. */
function memoryOf(project: Project): Memory {
  const { config, repository } = project
  const { commonDir, root } = repository
  const files = [
    `${commonDir}/objects/pack`,
    `${commonDir}/info/attributes`,
    `${root}/.gitattributes`,
  ]
  const stamp = files.map(statStamp).join()
  const memory = memories.get(config)
  if (memory?.stamp === stamp) return memory
  memories.set(config, { stamp, answers: new LruCache(MAX_ANSWERS) })
  return memories.get(config)!
}
