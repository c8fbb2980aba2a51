"""GPU code with known sizes, made with no GPU compiler, and objects that hold a lot of it."""

import os
import struct
import subprocess

from harness import run

KINDS = {"ptx": 1, "cubin": 2, "lto": 8}
FLAGS = {"none": 0, "lz4": 0x2000, "zstd": 0x8000, "a": 0x100000, "f": 0x200000, "": 0}
STACK_NOTE = '.section .note.GNU-stack,"",%progbits\n'


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


def lz4(data):
    """A block of literals, which is valid and saves nothing."""
    rest = len(data) - 15
    return b"\xf0" + b"\xff" * (rest // 255) + bytes([rest % 255]) + data


def entry(kind, number, code, compression="none", suffix="", header=64):
    packed = {"none": bytes, "lz4": lz4, "zstd": zstd}[compression](code)
    padded = packed + bytes(-len(packed) % 8)
    sizes = (0, 0) if compression == "none" else (len(packed), len(code))
    flags = 0x11 | FLAGS[compression] | FLAGS[suffix]
    fields = KINDS[kind], 0x101, header, len(padded), sizes[0], number, flags, sizes[1]
    return struct.pack("<HHIQI8xI8xQ8xQ", *fields).ljust(header, b"\0") + padded


def container(*entries):
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, sum(map(len, entries))) + b"".join(entries)


def bundle(code_by_arch):
    named = {"host-x86_64-unknown-linux": b""}
    named |= {f"hipv4-amdgcn-amd-amdhsa--{arch}": code for arch, code in code_by_arch.items()}
    head, body = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(named)), b""
    for name, code in named.items():
        head += struct.pack("<QQQ", 4096 + len(body), len(code), len(name)) + name.encode()
        body += code + bytes(-len(code) % 4096)
    return head.ljust(4096, b"\0") + body


def compressed_bundle(plain, version):
    frame = zstd(plain)
    sizes = {
        1: struct.pack("<I", len(plain)),
        2: struct.pack("<II", 24 + len(frame), len(plain)),
        3: struct.pack("<QQ", 32 + len(frame), len(plain)),
    }
    return b"CCOB" + struct.pack("<HH", version, 1) + sizes[version] + bytes(8) + frame


def embed(project, name, sections):
    """Assembles {section: bytes} into the object `name`."""
    text = ""
    for number, (section, data) in enumerate(sections.items()):
        project.write({f"{name}.{number}": data})
        text += f'.section {section},"a"\n.p2align 3\ndata{number}: .incbin "{name}.{number}"\n'
    project.write({f"{name}.s": text + STACK_NOTE}).run("as", f"{name}.s", "-o", name)


def pads(project, count, section=".nv_fatbin", assembler="as"):
    """pad/*.o: objects of 32 MiB of GPU code each, which share their bytes on disk. As in a real
    one, a record points to the code."""
    text = f'.section {section},"a"\ncode: .zero {32 << 20}\n'
    text += '.section .nvFatBinSegment,"awR"\n.p2align 3\n.quad code\n'
    project.write({"pad.s": text + STACK_NOTE})
    run(assembler, project / "pad.s", "-o", project / "pad.o")
    (project / "pad").mkdir()
    for number in range(count):
        os.link(project / "pad.o", project / f"pad/{number}.o")
    return [f"pad/{number}.o" for number in range(count)]


THROWER = {
    "throw.cpp": """
        static int calls;
        extern "C" __attribute__((visibility("default"))) int caught() {
            try { if (++calls) throw "*"; } catch (...) { return '*'; }
            return 0;
        }""",
    "main.c": "int caught(void); int main(void) { return caught() != '*'; }",
}

LAST = """SECTIONS {
      .nv_fatbin ALIGN(CONSTANT(MAXPAGESIZE)) + CONSTANT(MAXPAGESIZE) : { *(.nv_fatbin) }
    } INSERT AFTER .bss;"""
