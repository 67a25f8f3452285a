import type { Location } from './discovery.js'
import { bytesOf, native, type NativeObject, type NativeOid, openLibrary } from './nodegit.js'

const TYPES = { commit: 1, tree: 2, blob: 3 } as const
const NOT_FOUND = -3

export interface ObjectDatabase {
  /** Undefined if the object is not here, as in a partial clone. */
  read(oid: string): Promise<Buffer | undefined>
  write(type: keyof typeof TYPES, bytes: Buffer): Promise<string>
}

export async function openObjects(location: Location): Promise<ObjectDatabase> {
  const { odb } = await openLibrary(location)
  return {
    read: (oid) =>
      new Promise((resolve, reject) =>
        odb.read(oid, (error: (Error & { errno?: number }) | null, object: NativeObject) => {
          if (!error) resolve(bytesOf(object))
          else if (error.errno === NOT_FOUND) resolve(undefined)
          else reject(error)
        }),
      ),
    write: async (type, bytes) =>
      (
        await native<NativeOid>((done) => odb.write(bytes, bytes.length, TYPES[type], done))
      ).tostrS(),
  }
}
