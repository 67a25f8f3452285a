/** Whether the bytes start with the mark that Windows PowerShell and Notepad give UTF-16. */
export function isUtf16(bytes: Buffer): boolean {
  return bytes[0] === 0xff && bytes[1] === 0xfe
}

export function decodeText(bytes: Buffer): string {
  return isUtf16(bytes) ? bytes.toString('utf16le', 2) : bytes.toString()
}
