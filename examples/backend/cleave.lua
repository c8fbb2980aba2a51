-- A project of its own, which knows minitorch only as an installed package.
project { name = "backend", version = "0.1.0", std = { cxx = "c++17" } }

executable "backend" { sources = "backend.cpp", deps = pkg { name = "torch_python" } }
