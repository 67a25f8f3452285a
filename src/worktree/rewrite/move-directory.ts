// Moves a directory out of the worktree whole, or back into it.
//
// Between mounts that is a copy, which a kill can cut short. So the directory is renamed to a
// temporary name on its own mount, copied to one on the other, and renamed from there. Both names
// follow from the move, so that a later process finds them, and neither end is ever seen in part.
import fs from 'node:fs'
import { dirname } from 'node:path'
import { digest } from '../../system/digest.js'
import { diskUse } from '../../system/disk-use.js'
import { TEMPORARY_SUFFIX } from '../../system/durable.js'
import { CommandError } from '../../system/errors.js'
import { moveDurably } from '../../system/move.js'
import { ancestorsOf, onDisk, pathText, ROOT } from '../../system/tree-path.js'
import { realDirectories, statPath } from '../files/read-entry.js'
import { mountOf, topOfMount } from './mounts.js'
import type { Move, RewriteTarget } from './plan.js'

type Path = string | Buffer

interface Route {
  from: Path
  to: Path
  /** The two temporary names, if the ends are on different mounts. */
  via?: [departure: string, arrival: string]
}

/** Whether an interrupted move has left the directory under one of its temporary names. */
export function isInTransit(target: RewriteTarget, move: Move): boolean {
  return routeOf(target, move).via?.some((path) => fs.existsSync(path)) ?? false
}

/** Does the move, or what is left of it. The destination's parent exists. */
export function moveDirectory(target: RewriteTarget, move: Move): void {
  const { from, to, via } = routeOf(target, move)
  if (!via) return fs.renameSync(from, to)
  const [departure, arrival] = via
  if (!isInTransit(target, move)) fs.renameSync(from, departure)
  if (fs.existsSync(arrival)) fs.rmSync(departure, { recursive: true, force: true })
  else moveDurably(departure, arrival)
  fs.renameSync(arrival, to)
}

/** Shows a disk that is too full for the copies, before anything has moved. */
export function requireRoomFor(target: RewriteTarget, moves: Move[]): void {
  let needed = 0
  for (const move of moves) {
    const { from, via } = routeOf(target, move)
    if (!via) continue
    const destination = dirname(via[1])
    const { bavail, bsize } = fs.statfsSync(destination)
    if ((needed += diskUse(from)) <= bavail * bsize) continue
    const message = `there is no room in '${destination}' for '${pathText(move.path)}'`
    throw new CommandError('disk_full', message, {
      next: 'free some disk space, then run the command again',
    })
  }
}

function routeOf(target: RewriteTarget, { direction, path, parked }: Move): Route {
  const [root, aside] = [target.repository.root, target.aside!]
  if (!statPath(aside, ROOT)) fs.mkdirSync(aside, { recursive: true, mode: 0o700 })
  const ends: [Path, Path] = [onDisk(root, path), onDisk(aside, parked)]
  const [from, to] = direction === 'out' ? ends : [ends[1], ends[0]]
  const parent = ancestorsOf(path).findLast(realDirectories(root)) ?? ROOT
  const top = String(onDisk(root, topOfMount(root, parent)))
  if (mountOf(top) === mountOf(aside)) return { from, to }
  const name = `.${digest(direction, parked).slice(0, 12)}${TEMPORARY_SUFFIX}`
  const [inWorktree, inAside] = [`${top}/${name}`, `${aside}/${name}`]
  return { from, to, via: direction === 'out' ? [inWorktree, inAside] : [inAside, inWorktree] }
}
