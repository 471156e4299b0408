export interface MemoryRecord {
  id: string;
  content: string;
  metadata?: Record<string, unknown>;
}
