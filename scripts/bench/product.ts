// The built package, as its users load it.
import { strict as assert } from 'node:assert'
import type * as Sdk from '../../src/index.js'
import { loadNative, packageFile } from '../../src/system/package.js'
import type { Attempt, Workload } from './workload.js'

const sdk = loadNative<typeof Sdk>(packageFile('dist', 'lib', 'sdk.cjs'))

export function hyperionSdk({ root, shell }: Workload): Sdk.HyperionWorkspace {
  return new sdk.HyperionWorkspace({ workspaceRoot: root, env: shell.env })
}

export function hopSdk({ root, shell }: Workload): Sdk.HopProject {
  return new sdk.HopProject({ cwd: root, env: shell.env })
}

export function assertReports({ created, modified, deleted }: Sdk.Changes, attempt: Attempt): void {
  assert.deepEqual(
    [created, modified, deleted],
    [[attempt.created], attempt.edited.toSorted(), [attempt.deleted]],
  )
}

/** Runs a command with --json. */
export async function command<Data>(
  { shell, root }: Workload,
  line: string,
  cwd = root,
): Promise<{ ms: number; data: Data }> {
  const { ms, stdout } = await shell.run(cwd, line.replace(/git (hop|hyperion) /, '$&--json '))
  return { ms, data: (JSON.parse(stdout) as { data: Data }).data }
}
