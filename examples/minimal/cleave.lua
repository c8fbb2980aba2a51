project { name = "shapes", version = "1.0.0" }

library "shapes" {
  sources = { "square.c", "cube.c" },
  headers = "shapes.h",
  public = { include_dirs = "." },
  split = option { name = "split", default = true, help = "One library per part" },
  parts = {
    part "shapes_3d" { match = "cube.c", deps = "shapes_2d" },
    part "shapes_2d" { rest = true },
  },
}

executable "app" { sources = "main.c", deps = "shapes" }
