// The page's script, for the report and for 'git hop ui'.
import { onKey } from './keys.js'
import { renewAges } from './labels.js'
import { applyFilter, begin, draw, followAddress, layOut, search, setConnected } from './screen.js'
import { failures, follow, isLive, parts } from './source.js'

const NEEDED_TO_BEGIN = ['board', 'graph', 'turns'] as const
const RENEW_AGES_MS = 20_000

let hasBegun = false

layOut()
addEventListener('hashchange', followAddress)
addEventListener('keydown', onKey)
addEventListener('click', ({ target }) => {
  // A link to what the address names already causes no `hashchange`.
  if ((target as Element).closest('a')?.hash === location.hash) followAddress()
})
search.addEventListener('input', applyFilter)
setInterval(renewAges, RENEW_AGES_MS)
if (isLive) follow(onUpdate, setConnected)
else begin()

function onUpdate(): void {
  if (hasBegun || !NEEDED_TO_BEGIN.every((name) => parts[name] || failures.has(name))) return draw()
  hasBegun = true
  begin()
}
