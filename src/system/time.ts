export const DAY_MS = 24 * 60 * 60 * 1000

/** Such as `2026-01-31 14:05:09`. */
export function localTime(iso: string): string {
  const time = new Date(iso)
  const local = new Date(time.getTime() - time.getTimezoneOffset() * 60_000)
  return local.toISOString().slice(0, 19).replace('T', ' ')
}
