// Takes a safety step out of a scratch copy of the package. A test must then fail.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { packageRoot } from '../../support/sandbox.js'
import { withSandbox } from '../harness/stage.js'
import type { Trial } from './faults.js'
import { runTap } from './suites.js'

const ORDER = 'test/torture/quick.test.ts'

export const REMOVALS = {
  'second-proof': {
    file: 'src/hop/checkout/projection.ts',
    edit: ['onceLocked: () => prove(true),', ''],
    test: ['test/hop/root/projection.test.ts', 'staged_changes, between|head_moved, between'],
  },
  'look-before-replacing': {
    file: 'src/worktree/rewrite/apply.ts',
    edit: [/private isStill\([^{]*\{/, '$& return true;'],
    test: ['test/torture/interference.test.ts', 'saved at the last moment'],
  },
  'sync-of-the-intent': {
    file: 'src/system/sqlite.ts',
    edit: [/synchronous = FULL/g, 'synchronous = OFF'],
    test: [ORDER, '^rollback'],
  },
  'sync-of-objects': {
    file: 'src/hop/proof/create-state.ts',
    edit: [/await syncObjects\(.*/, ''],
    test: [ORDER, '^propose'],
  },
  'sync-of-files': {
    file: 'src/worktree/rewrite/rewrite.ts',
    edit: [/export function syncRewritten\(.*\{/, '$& return;'],
    test: [ORDER, '^sync'],
  },
  verifier: {
    file: 'src/hop/proof/verify.ts',
    edit: ['): Promise<Verified> {', '$& return proof as Verified;'],
    test: ['test/hop/proof/verify.test.ts', 'exit 24'],
  },
}

export function removal(name: string, { tally }: Omit<Trial, 'stage'>) {
  const { file, edit, test } = REMOVALS[name]
  return withSandbox(async (sandbox) => {
    // Not in the sandbox, whose file system may not let programs run.
    fs.mkdirSync(`${packageRoot}/.tap`, { recursive: true })
    const copy = sandbox.at(fs.mkdtempSync(`${packageRoot}/.tap/removal-`))
    try {
      const parts = ['bin', 'hooks', 'scripts', 'src', 'test', 'package.json', 'tsconfig.json']
      sandbox.at(packageRoot).ok('cp', ['-a', ...parts, copy.root])
      fs.symlinkSync(`${packageRoot}/node_modules`, copy.path('node_modules'))
      const without = copy.read(file).replace(edit[0], edit[1])
      assert.notEqual(without, copy.read(file), `the step is no longer in ${file}`)
      copy.write({ [file]: without }).ok(process.execPath, ['--import=tsx', 'scripts/build.ts'])
      const only = { TAP_GREP: `/${test[1]}/` }
      assert.equal(runTap(packageRoot, test[0], only).status, 0, 'the test fails with the step too')
      const [failed] = runTap(copy.root, test[0], only).failed
      assert.ok(failed, `${test[0]} still passes`)
      tally.count(`removal of ${name}, caught by '${failed}'`)
    } finally {
      fs.rmSync(copy.root, { recursive: true })
    }
  })
}
