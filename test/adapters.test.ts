// Runs the tests of the main flows, and the property tests, again where nodegit does not work.
// It is the longest file. tap goes by name, so this name lets it start first.
import { spawnSync } from 'node:child_process'
import { dirname } from 'node:path'
import t from 'tap'
import { packageRoot, VARIANTS } from './support/sandbox.js'

const NEWER_GIT = process.env.HOP_TEST_FSMONITOR_GIT

/** Each file, with a pattern for its tests if it is not to run whole. */
const FILES = {
  'cli/hop-everywhere': 'through git -C|from a subdirectory',
  'hop/acceptance/reconciliation': '',
  'hop/landing/undo': '',
  'hop/pool/random-edits': '',
  'hyperion/rollback': '',
  'hyperion/random': 'inotify|scan',
  readme: '',
}

for (const [variant, settings] of Object.entries(VARIANTS)) {
  const needsNewerGit = 'GIT_DEFAULT_REF_FORMAT' in settings
  const skip = needsNewerGit && !NEWER_GIT && 'needs a newer Git'
  for (const [file, only] of Object.entries(FILES)) {
    t.test(`${file}, with ${variant}`, { skip }, async (t) => {
      const env = {
        PATH: needsNewerGit ? `${dirname(NEWER_GIT)}:${process.env.PATH}` : process.env.PATH,
        HOP_TEST_VARIANT: variant,
        TAP_TIMEOUT: '600',
        ...(only ? { TAP_GREP: `/${only}/` } : {}),
      }
      const args = ['--import=tsx', `test/${file}.test.ts`]
      const { status, stdout } = spawnSync(process.execPath, args, {
        cwd: packageRoot,
        env,
        encoding: 'utf8',
        maxBuffer: Infinity,
      })
      t.match(stdout, /^ {4}ok /m, 'some assertion has run')
      t.equal(
        status,
        0,
        status === 0 ? 'all pass' : stdout.match(/^ *not ok [^]*?^ *\.\.\.$/gm)?.join('\n'),
      )
    })
  }
}
