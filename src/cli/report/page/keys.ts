// The arrow keys move in the list. In the details, a dialog or an output they scroll, as usual.
import {
  applyFilter,
  closePanel,
  followAddress,
  items,
  listing,
  LISTS,
  panel,
  search,
  select,
  selectedItem,
  showList,
} from './screen.js'

const STEPS: Record<string, number> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }

export function onKey(event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog')) return
  const target = event.target as HTMLElement
  const action = target === search ? inFilter(event.key) : elsewhere(event.key, target)
  if (!action) return
  event.preventDefault()
  action()
}

function inFilter(key: string): (() => void) | undefined {
  const [first] = items()
  if (key === 'ArrowDown' || key === 'Enter') return () => first && select(first)
  if (key !== 'Escape') return undefined
  return () => {
    search.value = ''
    applyFilter()
    search.blur()
    selectedItem()?.focus()
  }
}

function elsewhere(key: string, target: HTMLElement): (() => void) | undefined {
  const [step, list] = [STEPS[key], LISTS[Number(key) - 1]]
  if (key === '/') return () => (closePanel(), search.focus())
  if (key === 'Escape') return closePanel
  if (list) return () => (showList(list), closePanel())
  if (panel.contains(target) || target.matches('pre')) return undefined
  if (step) return () => move(step)
  if (key !== 'Enter' || !listing.contains(target)) return undefined
  return () => {
    select(target as HTMLAnchorElement)
    followAddress()
    panel.focus()
  }
}

function move(step: number): void {
  const all = items()
  const at = all.indexOf(selectedItem()!)
  const next = at < 0 ? all[0] : (all[at + step] ?? all[at])
  if (next) select(next)
}
