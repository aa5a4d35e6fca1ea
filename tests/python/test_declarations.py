"""The package's declarations, compiled against the C headers."""

import ctypes
import graphlib
import os
import re
import shlex
import subprocess
import unittest

from support import SOURCE

from gputopo import _declarations as c
from gputopo._library import lib

NAMES = ("cuda", "driver", "health", "place", "settings", "vendor")
HEADERS = "#include <gputopo.h>\n" + "".join(
    f"#include <gputopo/{name}.h>\n" for name in NAMES
)


def holds(condition):
    return f'_Static_assert({condition}, "{condition}");\n'


def prototype_checks():
    # A second declaration must agree with the first, and the first must exist.
    used = "".join(holds(f"sizeof(&{name})") for name in c.prototypes())
    for name, (result, _) in lib.prototypes.items():
        if name not in c.prototypes():
            used += holds(f"_Generic({name}((void *)0), {result}: 1, default: 0)")
    return used + c.PROTOTYPES


def struct_checks(struct):
    name = "struct gputopo" + re.sub("[A-Z]", r"_\g<0>", struct.__name__).lower()
    checks = holds(f"sizeof({name}) == {ctypes.sizeof(struct)}")
    for member, ctype in struct._fields_:
        value = f"(({name} *)0)->{member}"
        is_pointer = ctype in (ctypes.c_void_p, ctypes.c_char_p) or hasattr(ctype, "contents")
        checks += holds(f"offsetof({name}, {member}) == {getattr(struct, member).offset}")
        checks += holds(f"sizeof({value}) == {ctypes.sizeof(ctype)}")
        if not issubclass(ctype, ctypes.Array):
            kind = f"__builtin_classify_type({value}) == __builtin_classify_type((void *)0)"
            checks += holds(f"({kind}) == {int(is_pointer)}")
    return checks


def constant_checks():
    values = {name: value for name, value in vars(c).items() if name.startswith("GPUTOPO_")}
    for value, word in enumerate(c.MEMORY_POLICIES):
        values[f"GPUTOPO_MEMORY_{word.upper()}"] = value
    for value, word in c.NODE_KINDS.items():
        values[f"GPUTOPO_NODE_{word.upper().replace('-', '_')}"] = value
    return "".join(holds(f"{name} == {value}") for name, value in values.items())


def complaints(code):
    compiler = shlex.split(os.environ.get("CC", "cc"))
    command = [*compiler, "-std=c11", "-fsyntax-only", f"-I{SOURCE}/include", "-xc", "-"]
    result = subprocess.run(command, input=HEADERS + code, capture_output=True, text=True)
    return result.stderr if result.returncode else ""


class Declarations(unittest.TestCase):
    def test_prototypes(self):
        self.assertGreater(len(lib.prototypes), 100)
        self.assertEqual(complaints(prototype_checks()), "")
        for right, wrong in [
            ("int64_t gputopo_cache_size", "int gputopo_cache_size"),
            ("gputopo_node_memory((void *)0), int64_t", "gputopo_node_memory((void *)0), int"),
        ]:
            name = re.findall(r"gputopo_\w+", right)[0]
            self.assertIn(name, complaints(prototype_checks().replace(right, wrong)))

    def test_structs(self):
        structs = [one for one in ctypes.Structure.__subclasses__() if one.__module__ == c.__name__]
        self.assertIn(c.Rank, structs)
        self.assertEqual(complaints("".join(map(struct_checks, structs))), "")

    def test_constants(self):
        self.assertEqual(complaints(constant_checks()), "")

    def test_every_function_in_use_is_declared_and_exported(self):
        code = "".join(path.read_text() for path in (SOURCE / "python/gputopo").glob("*.py"))
        used = set(re.findall(r"lib\.(gputopo_\w+)", code))
        for prefix in re.findall(r'(?:items|read_warnings)\("(\w+)"', code):
            used |= {f"{prefix}_at"}
        used |= set(re.findall(r'fact\(\s*"[^"]*(gputopo_\w+)"', code))
        self.assertEqual(used, set(lib.prototypes))
        for name in used:
            self.assertTrue(callable(getattr(lib, name)))

    def test_no_modules_import_each_other_in_a_circle(self):
        imports = {}
        for path in (SOURCE / "python/gputopo").glob("*.py"):
            code = re.sub(r"\nif TYPE_CHECKING:\n(.+\n|\n(?= ))*", "", path.read_text())
            imports[path.stem] = re.findall(r"from \.(\w+) import", code)
        self.assertIn("_library", imports["_topology"])
        graphlib.TopologicalSorter(imports).prepare()
