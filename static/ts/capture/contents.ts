// Reads snapshots back, keeps equal contents once, and counts the memory that they take.

import { DATA_BYTES, EAGER_RESULT_BYTES } from "./limits.ts";
import { isBuffer, type Region } from "./regions.ts";
import { costOf, type Snapshot } from "./snapshot.ts";

export type Bytes = Uint8Array<ArrayBuffer>;
/** Equal contents are one object. A buffer's input that is all zeros needs none. */
export type Contents = Bytes | "zeros";
export type Role = "input" | "result";

export class ContentStore {
  /** Bytes by role. A snapshot counts in full until it has been read and found to repeat another. */
  private readonly spent = { input: 0, result: 0 };
  private readonly byDigest = new Map<string, { bytes: Bytes; roles: Set<Role> }>();
  private readonly reserved = new WeakSet<Region>();

  /** Makes room for a snapshot of this very object, if there is any. */
  reserve(region: Region, role: Role | "last result"): boolean {
    const limit = { input: DATA_BYTES, result: EAGER_RESULT_BYTES, "last result": EAGER_RESULT_BYTES + DATA_BYTES }[role];
    const account = role === "input" ? "input" : "result";
    const cost = costOf(region);
    if (cost > DATA_BYTES || this.spent[account] + cost > limit) return false;
    this.spent[account] += cost;
    this.reserved.add(region);
    return true;
  }

  /** Once the snapshot has been submitted. Undefined if it cannot be read. */
  async read(snapshot: Snapshot, role: Role): Promise<Contents | undefined> {
    const { region } = snapshot;
    // One that was encoded during an earlier capture was counted there.
    if (!this.reserved.has(region)) this.spent[role] += costOf(region);
    const bytes = await snapshot.read();
    const isZeroInput = role === "input" && isBuffer(region.resource) && bytes && isZero(bytes);
    const digest = bytes && !isZeroInput ? await digestOf(bytes) : undefined;
    this.spent[role] -= costOf(region);
    if (!bytes) return undefined;
    if (digest === undefined) return "zeros";

    const kept = this.byDigest.get(digest) ?? { bytes, roles: new Set() };
    this.byDigest.set(digest, kept);
    if (!kept.roles.has(role)) this.spent[role] += bytes.length;
    kept.roles.add(role);
    return kept.bytes;
  }
}

const isZero = (bytes: Bytes) => !new Int32Array(bytes.buffer).some((word) => word !== 0);

async function digestOf(bytes: Bytes): Promise<string> {
  return new Uint32Array(await crypto.subtle.digest("SHA-256", bytes)).join();
}
