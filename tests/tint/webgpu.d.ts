// Dawn for Node. `cargo xtask tint` installs it beside the bundled judge, so that no other task has to download it.

declare module "webgpu" {
  export function create(options: string[]): GPU;
}
