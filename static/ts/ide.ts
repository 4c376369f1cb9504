import type { Host } from "./host.ts";

export function setUp(_host: Host): void {}
