"""`scripts/benchmark [PART...]`: each part prints its tables as Markdown."""

import os
from argparse import ArgumentParser
from importlib import import_module

PARTS = (
    "commands",
    "spectra",
    "stages",
    "chains",
    "searches",
    "coco",
    "scans",
    "integrals",
    "evidence",
    "intervals",
    "potentials",
    "scaling",
    "ranks",
)

parser = ArgumentParser("scripts/benchmark", description="Time sutra beside its peers.")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; default: all")
parser.add_argument("--softsusy", metavar="PATH", help="of softpoint.x")
parser.add_argument("--spheno", metavar="PATH", help="of SPheno")
parser.add_argument("--micromegas", metavar="PATH", help="as configs/tools/micromegas.toml needs")
parser.add_argument("--seed", type=int, default=1000, help="the first; another gives new points")
parser.add_argument("--seeds", type=int, default=5, help="how many, for searches and scans")
options = parser.parse_args()
options.seeds = range(options.seed, options.seed + options.seeds)
for part in set(options.parts) - set(PARTS):
    parser.error(f"there is no part {part!r}")

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
for part in options.parts or PARTS:
    import_module(f"benchmarks.{part}").main(options)
