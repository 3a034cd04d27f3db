/** What was thrown, in words. */
export const reason = (fault: unknown): string =>
  fault instanceof Error ? fault.message : String(fault);
