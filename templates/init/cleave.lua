project { name = "@NAME@", version = "0.1.0", std = { c = "c11" } }

local split = option { name = "split", default = true, help = "One library per part" }

library "greet" {
  sources = "src/*.c",
  headers = "include/*.h",
  public = { include_dirs = "include" },
  split = split,
  -- Each source goes to the first part that matches it.
  parts = {
    part "greet_words" { match = "src/words.c" },
    part "greet_text" { rest = true, deps = "greet_words" },
  },
}

executable "greet_test" { sources = "tests/greet_test.c", deps = "greet" }

test "greets" { run = "greet_test" }
