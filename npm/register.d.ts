// Importing this module sets `navigator.gpu` and WebGPU's globals.
export {};
