// The little that the recorder reads from WGSL: which bindings a module declares, and which of them it may write.
// It only saves needless copies, so whatever is not plain counts as declared and writable.

export interface Slot {
  variable?: string;
  isWritable: boolean;
}

export class Shader {
  private declared?: { slots: Map<string, Slot>; isComplete: boolean };

  constructor(
    readonly code: string,
    readonly label: string,
  ) {}

  /** Undefined if the module surely has no variable there. */
  slot(group: number, binding: number): Slot | undefined {
    const { slots, isComplete } = (this.declared ??= declarations(this.code));
    const slot = slots.get(`${group}:${binding}`);
    return isComplete ? slot : { ...slot, isWritable: true };
  }
}

const GROUP = /@\s*group\s*\(\s*(\d+)[iu]?\s*\)/;
const BINDING = /@\s*binding\s*\(\s*(\d+)[iu]?\s*\)/;
const VARIABLE = /\bvar\s*(?:<([^>]*)>)?\s*([\p{XID_Continue}]+)\s*:([^]*)/u;
const READ_ONLY_TYPE = /^\s*(?:sampler\b|texture_(?!storage)|texture_storage[^]*,\s*read\s*>)/;

function declarations(code: string) {
  const slots = new Map<string, Slot>();
  let isComplete = true;
  for (const statement of withoutComments(code).split(";")) {
    if (!/@\s*binding\b/.test(statement)) continue;
    const [group, binding, declaration] = [GROUP, BINDING, VARIABLE].map((pattern) => pattern.exec(statement));
    if (!group || !binding || !declaration) {
      isComplete = false;
      continue;
    }
    const [, space, variable, type] = declaration;
    const isWritable = space === undefined ? !READ_ONLY_TYPE.test(type) : space.includes("read_write");
    // Entry points may each have a variable of their own in one slot.
    const key = `${group[1]}:${binding[1]}`;
    const other = slots.get(key);
    slots.set(key, other ? { isWritable: isWritable || other.isWritable } : { variable, isWritable });
  }
  return { slots, isComplete };
}

/** WGSL's block comments nest. */
function withoutComments(code: string): string {
  let kept = "";
  let depth = 0;
  let isInLineComment = false;
  for (const part of code.split(/(\/\*|\*\/|\/\/|[\r\n])/)) {
    if (isInLineComment) isInLineComment = part !== "\n" && part !== "\r";
    else if (part === "/*") depth += 1;
    else if (depth > 0) depth -= part === "*/" ? 1 : 0;
    else if (part === "//") isInLineComment = true;
    else kept += `${part} `;
  }
  return kept;
}
