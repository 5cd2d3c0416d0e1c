"""Room for points in lanes and the spectra in their loops, as kernels do not allocate."""

from sutra.numerics.jit import kernel
from sutra.numerics.loops import Mass
from sutra.numerics.memory import room_for
from sutra.physics.mssm.kernels.interface import Point
from sutra.physics.mssm.kernels.poles.ino_masses import SelfEnergies
from sutra.physics.mssm.kernels.tree.masses import set_quantum_numbers
from sutra.physics.mssm.kernels.tree.particles import Tree


class Workspace:
    at_mz: Tree  # once the iteration is over, it is free for other uses
    at_q: Tree
    gaugeless: Tree
    spare: Mass  # for a propagator that is in none of the three spectra
    sigma: SelfEnergies


new_point, new_workspace = room_for(Point, in_lanes=True), room_for(Workspace, in_lanes=True)


@kernel
def prepare(work: Workspace) -> None:
    set_quantum_numbers(work.at_mz)
    set_quantum_numbers(work.at_q)
    set_quantum_numbers(work.gaugeless)
