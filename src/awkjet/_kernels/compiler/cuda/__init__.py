"""Running the kernels on NVIDIA's GPUs. Nothing here is imported until a call asks for one."""
