// The project's own lint rules, on its real files with one line added.
import fs from 'node:fs'
import { ESLint } from 'eslint'
import t from '../support/tap.js'
import tseslint from 'typescript-eslint'
import { packageRoot } from '../support/sandbox.js'

// These rules need no types, and loading them is most of the linter's time.
const eslint = new ESLint({ cwd: packageRoot, overrideConfig: tseslint.configs.disableTypeChecked })

async function faultsOf(file: string, added: string) {
  const text = `${added}\n${fs.readFileSync(`${packageRoot}/${file}`, 'utf8')}`
  const [{ messages }] = await eslint.lintText(text, { filePath: file })
  return messages.map(({ message }) => message)
}

for (const [what, file, added, fault] of [
  [
    'an import from a higher layer',
    'src/system/lock.ts',
    "import '../git/worktrees.js'",
    /^'system' may not import 'git'/,
  ],
  [
    'an import between the engines',
    'src/hop/project.ts',
    "import '../hyperion/open.js'",
    /^'hop' may not import 'hyperion'/,
  ],
  [
    'a mechanism that calls a command',
    'src/hop/landing/commit-hooks.ts',
    "void import('../commands/land.js')",
    /^'landing' may not import 'commands'/,
  ],
  [
    'a circle of files',
    'src/system/errors.ts',
    "export type * from './lock.js'",
    /circle in src\/system: errors.ts → lock.ts → /,
  ],
  [
    'a circle of folders',
    'src/git/repository/config.ts',
    "import '../diff/ranges.js'",
    /circle in src\/git: repository → diff → /,
  ],
  [
    'a folder with no layer',
    'src/hop/project.ts',
    "import './new/thing.js'",
    /^Give 'src\/hop\/new' a row/,
  ],
  [
    'SQL outside a store',
    'src/hop/project.ts',
    "export const sql = 'SELECT 1'",
    /^SQL belongs in a store/,
  ],
] as const) {
  t.test(`the linter refuses ${what}`, async (t) => {
    t.same(await faultsOf(file, ''), [])
    t.match(await faultsOf(file, added), [fault])
  })
}
