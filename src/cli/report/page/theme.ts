import { button, withAttributes } from './dom.js'

const { dataset } = document.documentElement

/** The choice is kept in the browser's storage. Without one, the system's theme applies. */
export function themeButton(): HTMLElement {
  const stored = withStorage(() => localStorage.getItem('hop-theme'))
  if (stored) dataset.theme = stored
  const toggle = (): void => {
    const isDark = dataset.theme
      ? dataset.theme === 'dark'
      : matchMedia('(prefers-color-scheme: dark)').matches
    const theme = (dataset.theme = isDark ? 'light' : 'dark')
    withStorage(() => localStorage.setItem('hop-theme', theme))
  }
  return withAttributes(button('theme', toggle), { 'aria-label': 'Switch between light and dark' })
}

/** A report that is shown in a sandboxed frame may not use the storage. */
function withStorage<T>(action: () => T): T | undefined {
  try {
    return action()
  } catch {
    return undefined
  }
}
