"""The layers, and the trust boundary."""

import ast
import subprocess
import sys

from .examples import ROOT

PACKAGE = ROOT / "sigmacalc"
LAYERS = [
    "kernel",
    "syntax",
    "models",
    "tactics",
    "provers",
    "checker",
    "witnesses",
    "render",
    "formats",
    "typeset",
    "exercises",
    "estimation",
    "invariance",
    "instruments",
    "",
    "workbench",
    "cli",
]
MODULES = {path: ast.parse(path.read_text(encoding="utf-8")) for path in PACKAGE.rglob("*.py")}


def layer(path):
    first = path.relative_to(PACKAGE).parts[:1]
    return LAYERS.index(first[0] if first and (PACKAGE / first[0]).is_dir() else "")


def imported(path, tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (ROOT.joinpath(*alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = path.parents[node.level - 1] if node.level else ROOT
            module = base.joinpath(*(node.module or "").split("."))
            yield from (module / alias.name for alias in node.names)


def test_imports_point_only_towards_the_kernel():
    for path, tree in MODULES.items():
        for target in imported(path, tree):
            if target.is_relative_to(PACKAGE) and path.name != "__main__.py":
                assert layer(target) <= layer(path), f"{path} imports {target}"


def test_only_the_kernel_concludes():
    for path in MODULES:
        text = path.read_text(encoding="utf-8")
        assert path.parent.name == "kernel" or not ("_conclude" in text or "__new__" in text), path


def test_models_share_no_graph_walk_with_the_kernel():
    used = {
        node.attr
        for path, tree in MODULES.items()
        if path.parent.name == "models"
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute)
    }
    assert "parents" in used and not used & {"reach", "ancestors", "rewired", "order"}


def test_a_derivation_loads_no_heavy_library():
    program = "import sys, sigmacalc; str(sigmacalc.derive('graph: X -> Y\\nquery: P(y | do(x))')); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program],
        cwd=PACKAGE.parent,
        capture_output=True,
        text=True,
        check=True,
    )
    assert "lark" in loaded.stdout.split()
    assert not {"numpy", "networkx", "sympy", "flint", "gmpy2", "psutil", "scipy", "sklearn"} & set(
        loaded.stdout.split()
    )
