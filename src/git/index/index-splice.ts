import { ancestorsOf, type TreePath } from '../../system/tree-path.js'
import { IndexFile } from './index-file.js'
import { buildIndex, extensionsOf, Field } from './index-format.js'

/**
 * `index` with the entries of `paths`, which must be sorted, as `source` has them. Caches such as
 * the cache-tree are dropped, since they may name objects that are gone. Resolve-undo records stay.
 */
export function spliceIndex(index: IndexFile, source: IndexFile, paths: TreePath[]): IndexFile {
  const entryBytes = ({ bytes, offsets }: IndexFile, start: number, end: number): Buffer =>
    bytes.subarray(offsets[start], offsets[end])
  const parts: Buffer[] = []
  let [copied, count] = [0, index.count]
  for (const path of paths) {
    const [start, end] = index.rangeOf(path)
    const [first, last] = source.rangeOf(path)
    parts.push(entryBytes(index, copied, start))
    // Without its times, Git compares the file's content instead of trusting old stat data.
    for (let at = first; at < last; at++) {
      parts.push(Buffer.from(entryBytes(source, at, at + 1)).fill(0, Field.ctime, Field.dev))
    }
    count += last - first - (end - start)
    copied = end
  }
  parts.push(entryBytes(index, copied, index.count))
  const own = extensionsOf(index)
  const kept = [own.get('REUC'), extensionsOf(source).get('sdir') ?? own.get('sdir')]
  parts.push(...kept.filter((each) => each !== undefined))
  // An empty index may stand for one that does not exist, and then knows no format.
  const { format } = source.count > 0 ? source : index
  return new IndexFile(buildIndex({ format, version: index.version }, count, parts), index.mtimeMs)
}

/** Whether one of `paths` is held both as a file and as a directory, which Git forbids. */
export function hasClash(index: IndexFile, paths: TreePath[]): boolean {
  const merged = (path: string): boolean => index.find(path as TreePath)?.stage === 0
  return paths
    .filter(merged)
    .some(
      (path) =>
        index.holdsUnder(path) ||
        ancestorsOf(path).some(
          (above) => merged(above) || (`${above}/` !== path && merged(`${above}/`)),
        ),
    )
}
