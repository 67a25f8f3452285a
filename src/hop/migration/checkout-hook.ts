// The post-checkout hook of format 1 ran only where there was a `.hop` folder.
import { readdirSync, realpathSync, statSync } from 'node:fs'
import { dirname, join, relative, resolve } from 'node:path'
import { readIndex } from '../../git/index/index-reader.js'
import { readConfig } from '../../git/repository/config.js'
import type { Repository } from '../../git/repository/repository.js'
import { tellUser } from '../../system/command-scope.js'
import { writeDurably } from '../../system/durable.js'
import { readIfPresent } from '../../system/read-file.js'
import { pathFromText } from '../../system/tree-path.js'
import { isReadOnly } from '../../system/read-only.js'

const OLD_TEST = 'test -d .hop &&'
const NEW_TEST = '{ test -d "$(git rev-parse --git-dir)/hop" || test -d .hop; } &&'
const MANAGERS_FILE = /^\.husky\/post-checkout$|^\.?lefthook(-local)?\.ya?ml$/

/** Edits our own block. For a tracked hook, or husky's or lefthook's files, it says what to edit. */
export async function upgradeCheckoutHook(repository: Repository): Promise<void> {
  const { root, commonDir } = repository
  const hooks = (await readConfig(repository)).path('core.hooksPath') ?? `${commonDir}/hooks`
  const hook = resolve(root, hooks, 'post-checkout')
  const managed = ['.husky/post-checkout', ...readdirSync(root)].filter((path) =>
    MANAGERS_FILE.test(path),
  )
  for (const file of new Set([hook, ...managed.map((path) => join(root, path))])) {
    const text = readIfPresent(file)?.toString('latin1') ?? ''
    const line = text
      .split(/\r?\n/)
      .find((each) => each.includes(OLD_TEST) && each.includes('git-hop'))
    if (!line) continue
    const newLine = line.replace(OLD_TEST, () => NEW_TEST)
    const real = realpathSync(file)
    const isOurs =
      file === hook &&
      text.includes('# >>> git hop') &&
      !isReadOnly(dirname(real)) &&
      !readIndex(repository.gitDir).find(pathFromText(relative(root, real)))
    if (isOurs) {
      const upgraded = text.replace(line, () => newLine)
      writeDurably(real, Buffer.from(upgraded, 'latin1'), { mode: statSync(real).mode })
    } else {
      tellUser(`'${file}' looks for '.hop', which has moved; change that line to:\n${newLine}`)
    }
  }
}
