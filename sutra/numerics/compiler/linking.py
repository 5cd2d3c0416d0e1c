"""An entry point and all that it calls, optimised and turned into machine code as one module.

Left to itself, numba optimises each function anew together with all that it calls, and makes
machine code of each. That takes most of its time, and gives code that cannot run without numba.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import binding
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target

from sutra.numerics.compiler.declarations import OPTIONS, register_kernels
from sutra.numerics.machine_code import ENTRY, ArrayKind, TupleKind
from sutra.numerics.target import target_machine


class _Part(JITCodeLibrary):
    """A function as numba has written it, neither linked nor optimised."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


def _numba_type(kind: Any) -> Any:
    if isinstance(kind, TupleKind):
        return types.BaseTuple.from_types([_numba_type(part) for part in kind.parts], kind.cls)
    if isinstance(kind, ArrayKind):
        order = "C" if kind.is_contiguous else "A"
        return types.Array(numba.from_dtype(kind.dtype), kind.dimensions, order)
    return numba.from_dtype(np.dtype(kind))


def _linked(entry: _Part) -> Any:
    parts = [entry]
    for part in parts:
        parts += [x for x in dict.fromkeys(part._linking_libraries) if x not in parts]
    for part in parts[1:]:
        entry._final_module.link_in(part._final_module)
    return entry._final_module


def _optimise(module: Any, machine: Any) -> None:
    tuning = binding.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization, tuning.slp_vectorization = True, False
    builder = binding.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)


def _check_stands_alone(module: Any) -> None:
    """A missing symbol would crash the process that loads the code."""
    for name in (function.name for function in module.functions if function.is_declaration):
        if not (name.startswith("llvm.") or hasattr(ctypes.CDLL(None), name)):
            raise TypeError(f"a kernel calls {name}, which is not in the C library")


def object_code(function: Callable[..., None], kinds: TupleKind) -> bytes:
    """After this, numba is of no other use in this process."""
    register_kernels()
    codegen: Any = cpu_target.target_context.codegen()
    codegen._library_class, codegen.set_env = _Part, lambda *_: None
    signature = tuple(map(_numba_type, kinds.parts))
    dispatcher = numba.njit(signature, no_cpython_wrapper=True, **OPTIONS)(function)
    result = dispatcher.overloads[signature]
    module = _linked(result.library)
    module.get_function(result.fndesc.mangled_name).name = ENTRY
    for symbol in (*module.functions, *module.global_variables):
        if symbol.name != ENTRY and not symbol.is_declaration:
            symbol.linkage = binding.Linkage.internal
    _optimise(module, machine := target_machine())
    _check_stands_alone(module)
    return machine.emit_object(module)
