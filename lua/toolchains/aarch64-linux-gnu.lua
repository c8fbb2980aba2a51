---@type Toolchain
return {
  extends = "common",
  arch = "aarch64",
  programs = {
    c = { "aarch64-linux-gnu-gcc" },
    cxx = { "aarch64-linux-gnu-g++" },
    ar = { "aarch64-linux-gnu-ar", "qcsD" },
    cuda = false,
    hip = false,
  },
  runner = { "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu" },
  package_path = { "/usr/lib/aarch64-linux-gnu/pkgconfig:/usr/share/pkgconfig" },
}
