//! Devices and runs: the simulated device, the GPU, and a mix of the two.
