export async function closeStores(): Promise<void> {}
