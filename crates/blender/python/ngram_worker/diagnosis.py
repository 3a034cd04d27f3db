"""Gathers the facts about an exception: where it arose, and which names would have worked."""

import ast
import contextlib
import linecache
import re
import traceback
from types import FrameType
from typing import Any

import bpy

from .channel import Message

SCRIPT_PREFIX = "<script "

# An expression made only of these can be evaluated again without changing anything.
_INERT = (ast.Name, ast.Attribute, ast.Subscript, ast.Constant, ast.Load, ast.UnaryOp, ast.USub)


class UnknownName(LookupError):
    """A name that a request gave, and the names that would have worked."""

    def __init__(self, wanted: str, owner: str, names: list[str]) -> None:
        super().__init__(wanted)
        self.lookup = {"wanted": wanted, "owner": owner, "names": names}


def describe(error: BaseException) -> Message:
    report = traceback.TracebackException.from_exception(error)
    places = zip(report.stack, traceback.walk_tb(error.__traceback__), strict=False)
    scripted = [(at, frame) for at, (frame, _) in places if at.filename.startswith(SCRIPT_PREFIX)]
    calls = [{"line": at.lineno, "source": at.line or ""} for at, _ in scripted]
    summary = "".join(report.format_exception_only()).strip()

    lookup: Message | None = None
    if isinstance(error, UnknownName):
        summary, lookup = "Nothing has that name.", error.lookup
    elif isinstance(error, SyntaxError) and (error.filename or "").startswith(SCRIPT_PREFIX):
        calls = [{"line": error.lineno or 1, "source": (error.text or "").strip()}]
        summary = f"{type(error).__name__}: {error.msg}"
    elif scripted:
        # Failing to explain an error must not hide it.
        with contextlib.suppress(Exception):
            lookup = _failed_lookup(error, *scripted[-1])
    return {"summary": summary, "calls": calls, "lookup": lookup}


def _failed_lookup(
    error: BaseException, at: traceback.FrameSummary, frame: FrameType
) -> Message | None:
    if unknown := re.search(r"Node type (\w+) undefined", str(error)):
        family = unknown[1].partition("Node")[0] + "Node"
        types = [name for name in dir(bpy.types) if name.startswith(family)]
        return {"wanted": unknown[1], "owner": "bpy.types", "names": types}

    if unknown := re.search(r'"bpy\.ops\.(\w+)\.(\w+)" error, could not be found', str(error)):
        operators = dir(getattr(bpy.ops, unknown[1]))
        return {"wanted": unknown[2], "owner": f"bpy.ops.{unknown[1]}", "names": operators}

    if unknown := re.search(r'enum "(.*)" not found in \((.*)\)', str(error)):
        names = re.findall(r"'([^']*)'", unknown[2])
        return {"wanted": unknown[1], "owner": "That enum", "names": names}

    tree = ast.parse("".join(linecache.getlines(at.filename)))
    # Only the end of an instruction's span is reliable: chained calls move its start.
    for node in ast.walk(tree):
        if not isinstance(node, ast.Subscript | ast.Attribute | ast.Call):
            continue
        if (node.end_lineno, node.end_col_offset) != (at.end_lineno, at.end_colno):
            continue
        if isinstance(node, ast.Call):
            return _missing_keyword(error, node.func, frame)
        if isinstance(node, ast.Subscript) and isinstance(error, KeyError):
            return _missing_key(node.value, node.slice, frame)
        if isinstance(node, ast.Attribute) and isinstance(error, AttributeError):
            return _missing_attribute(error, node, tree, frame)
        if isinstance(node, ast.Subscript) and "NoneType" in str(error):
            return _empty_get(node.value, tree, frame)
    return None


def _missing_key(owner: ast.expr, key: ast.expr, frame: FrameType) -> Message:
    collection = _evaluate(owner, frame)
    # Keys only: iterating over a Blender collection yields its members.
    keys = collection.keys()
    return _lookup(str(_evaluate(key, frame)), owner, [str(name) for name in keys])


def _missing_keyword(error: BaseException, operator: ast.expr, frame: FrameType) -> Message | None:
    if unknown := re.search(r'keyword "(\w+)" unrecognized', str(error)):
        known = _evaluate(operator, frame).get_rna_type().properties.keys()
        return _lookup(unknown[1], operator, [name for name in known if name != "rna_type"])
    return None


def _missing_attribute(
    error: AttributeError, node: ast.Attribute, tree: ast.AST, frame: FrameType
) -> Message | None:
    if "'NoneType'" in str(error):
        return _empty_get(node.value, tree, frame)
    owner = error.obj if error.name == node.attr else _evaluate(node.value, frame)
    names = [name for name in dir(owner) if not name.startswith(("_", "bl_rna", "rna_"))]
    return None if node.attr in names else _lookup(node.attr, node.value, names)


def _empty_get(value: ast.expr, tree: ast.AST, frame: FrameType) -> Message | None:
    """Trace a `None` back to the `collection.get(name)` that returned it."""
    if isinstance(value, ast.Name):
        assignments = [
            node.value
            for node in ast.walk(tree)
            if isinstance(node, ast.Assign)
            and node.lineno <= value.lineno
            and value.id in map(ast.unparse, node.targets)
        ]
        value = max(assignments, key=lambda node: node.lineno)
    match value:
        case ast.Call(func=ast.Attribute(value=owner, attr="get"), args=[key]):
            return _missing_key(owner, key, frame)
    return None


def _lookup(wanted: str, owner: ast.expr, names: list[str]) -> Message:
    return {"wanted": wanted, "owner": ast.unparse(owner), "names": names}


def _evaluate(expression: ast.expr, frame: FrameType) -> Any:
    for node in ast.walk(expression):
        is_get = isinstance(node, ast.Call) and getattr(node.func, "attr", None) == "get"
        if not (is_get or isinstance(node, _INERT)):
            raise ValueError("evaluating this again could have side effects")
    code = compile(ast.Expression(expression), "<diagnosis>", "eval")
    return eval(code, frame.f_globals, frame.f_locals)
