// Runs things as a user whom permissions bind.
import { spawnSync } from 'node:child_process'
import { packageRoot, Place, type Ran } from '../../support/sandbox.js'

export const NOBODY = 65534
export const isRoot = process.getuid() === 0

export class PlaceOfNobody extends Place {
  override cd(directory: string) {
    return new PlaceOfNobody(super.cd(directory).root, this.env)
  }

  override run(program: string, args: string[], input?: string | Buffer): Ran {
    const user = { uid: NOBODY, gid: NOBODY }
    const options = { cwd: this.root, env: this.env, input, encoding: 'utf8' as const, ...user }
    const { status, stdout, stderr } = spawnSync(program, args, options)
    return { status, stdout, stderr }
  }
}

/** For tap's `skip`. */
export const nobodyCannotRun =
  (!isRoot ||
    new PlaceOfNobody('/', {}).run(process.execPath, [`${packageRoot}/bin/git-hop`, '-h'])
      .status !== 0) &&
  'needs root, and a checkout that other users can read'
