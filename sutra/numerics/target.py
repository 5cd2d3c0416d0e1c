"""The system and processor that kernels are compiled for: always those of this machine."""

from functools import cache
from typing import Any, NamedTuple


class Host(NamedTuple):
    """In LLVM's words."""

    triple: str
    cpu: str
    features: str  # on ARM it lists few or none, and goes by the name of the CPU


@cache
def host() -> Host:
    from llvmlite import binding

    features = binding.get_host_cpu_features().flatten()
    return Host(binding.get_process_triple(), binding.get_host_cpu_name(), features)


def target_machine() -> Any:
    """LLVM's generator of code for the host."""
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    triple, cpu, features = host()
    target = binding.Target.from_triple(triple)
    model = "static" if target.name.startswith("x86") else "default"  # as numba has them
    return target.create_target_machine(cpu, features, 3, model, "jitdefault", jit=True)
