"""How many CPUs this job was granted, which may be far fewer than the node has."""

import math
import os
from contextlib import suppress
from pathlib import Path

# Slurm (twice), Grid Engine, PBS Pro, Torque and LSF. Python itself reads HTCondor's grant.
_GRANTS = (
    *("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NSLOTS", "NCPUS", "PBS_NUM_PPN"),
    "LSB_DJOB_NUMPROC",
)


def available_cpus() -> int:
    limits = [os.process_cpu_count() or 1]
    limits += [int(os.environ[name]) for name in _GRANTS if os.environ.get(name, "").isdecimal()]
    with suppress(OSError, ValueError):  # a container's quota; "max" if it has none
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        limits.append(math.ceil(quota / period))
    return max(1, min(limits))
