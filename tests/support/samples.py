"""A small split library and its program, in C that includes no system header."""

GPU = {
    "cleave.lua": """
        project { name = "demo", version = "1.2.3" }
        local split = option { name = "split", default = true, env = "DEMO_SPLIT" }
        library "gpu" {
          sources = "gpu/*.c",
          headers = "gpu/gpu.h",
          public = { include_dirs = "gpu" },
          split = split,
          parts = {
            part "gpu_kernels" { match = "**/*_kernel.c", deps = "gpu_host" },
            part "gpu_host" { rest = true },
          },
        }
        executable "app" { sources = "app.c", deps = "gpu" }
        test "runs" { run = "app" }
    """,
    "gpu/gpu.h": """
        #include "gpu_export.h"
        GPU_HOST_API int block_size(void);
        GPU_HOST_API extern int lanes[2];
        GPU_KERNELS_API int fill_blocks(int items);
    """,
    "gpu/host.c": """
        #include "gpu.h"
        int lanes[2] = {8};
        int block_size(void) { return 32; }
    """,
    "gpu/fill_kernel.c": """
        #include "gpu.h"
        int fill_blocks(int items) { return items / block_size(); }
    """,
    "app.c": """
        #include "gpu.h"
        int main(void) { return fill_blocks(64) + lanes[0] - 10; }
    """,
}
