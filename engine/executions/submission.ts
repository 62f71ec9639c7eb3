// What a command asks to have done.
import type { Request } from '../../domain/executions/request.js';

export interface Submission {
  request: Request;
  /** The project that no other command may drive meanwhile. */
  holds: string | null;
  /** Files for the execution's folder, which have no say in whether two requests are the same. */
  attachments?: Record<string, unknown>;
  /** Refuses new work that could not succeed. Its warnings go to the screen. */
  admit?(): void | Promise<void>;
}
