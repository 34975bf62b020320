"""Puts the runs of `simulate` through physical_validation, and prints Markdown tables: analyse.py FOLDER

The exit status is 1 if a check fails.
"""

import csv
import math
import sys
from pathlib import Path

import numpy as np
import physical_validation as pv

MOST_SIGMAS = 3.0
LEAST_P = 0.0027  # as unlikely as three standard errors
MOST_DEVIATION = 0.1  # from a ratio of 4 between the errors at two time steps
SETTLING = 0.05  # the share of each run that is left out


def read_columns(run: Path) -> dict[str, np.ndarray]:
    """The columns of energy.csv, by their names without units."""
    with open(run / "energy.csv", newline="") as file:
        header, *rows = csv.reader(file)
    return {name.split()[0]: column for name, column in zip(header, np.array(rows, dtype=float).T)}


def read_point(run: Path, temperature: float, pressure: float, degrees: int) -> pv.data.SimulationData:
    columns = {name: column[int(SETTLING * len(column)):] for name, column in read_columns(run).items()}
    state = {"volume": columns["volume"][0]} if math.isnan(pressure) else {"pressure": pressure}
    atoms = math.ceil(degrees / 3)  # only the degrees of freedom that follow from this matter
    return pv.data.SimulationData(
        units=pv.data.UnitData.units("GROMACS"),
        system=pv.data.SystemData(natoms=atoms, nconstraints=3 * atoms - degrees, ndof_reduction_tra=0,
                                  ndof_reduction_rot=0),
        ensemble=pv.data.EnsembleData("NVT" if "volume" in state else "NPT", natoms=atoms, temperature=temperature,
                                      **state),
        observables=pv.data.ObservableData(kinetic_energy=columns["kinetic"], potential_energy=columns["potential"],
                                           volume=columns["volume"]))


def slope_error(first: pv.data.SimulationData, second: pv.data.SimulationData) -> float:
    """In standard errors; NaN, which fails, if too few samples overlap."""
    try:
        return float(pv.ensemble.check(first, second, verbosity=0)[0])
    except pv.util.error.InputError:
        return math.nan


def verdict(passed: bool) -> str:
    return "pass" if passed else "FAIL"


def check_ensemble(case: Path) -> bool:
    lines = (line.split() for line in (case / "points").read_text().splitlines())
    points = {name: read_point(case / name, float(kelvin), float(bar), int(degrees))
              for name, kelvin, bar, degrees in lines}
    base = points.pop("base")
    p_value = pv.kinetic_energy.distribution(base, strict=True, verbosity=0)
    mean, width = pv.kinetic_energy.distribution(base, strict=False, verbosity=0, bootstrap_seed=1)
    slopes = [slope_error(base, other) for other in points.values()]
    passed = p_value >= LEAST_P and all(abs(sigmas) <= MOST_SIGMAS for sigmas in (mean, width, *slopes))
    cells = [f"{abs(sigmas):.1f}" for sigmas in (mean, width, *slopes)] + [""] * (2 - len(slopes))
    print(f"| {case.name} | {p_value:.3f} | {' | '.join(cells)} | {verdict(passed)} |", flush=True)
    return passed


def check_convergence(case: Path) -> bool:
    runs = sorted((run for run in case.iterdir() if run.is_dir()), key=lambda run: -float(run.name))
    series = [read_columns(run)["conserved"] for run in runs]
    deviation = pv.integrator.convergence(
        [pv.data.SimulationData(units=pv.data.UnitData.units("GROMACS"), dt=float(run.name) / 1000,
                                observables=pv.data.ObservableData(constant_of_motion=values))
         for run, values in zip(runs, series)], verbose=False)
    errors = " | ".join(f"{np.std(values):.3g}" for values in series)
    print(f"| {case.name.removesuffix('-convergence')} | {errors} | {deviation:.3f} | "
          f"{verdict(deviation <= MOST_DEVIATION)} |")
    return bool(deviation <= MOST_DEVIATION)


def main(folder: Path) -> int:
    print("| Case | p | Mean | Width | Temperatures | Pressures | |\n|---|---|---|---|---|---|---|")
    results = [check_ensemble(points.parent) for points in sorted(folder.glob("*/points"))]
    print("\n| Case | 2 fs | 1 fs | 0.5 fs | 0.25 fs | Deviation | |\n|---|---|---|---|---|---|---|")
    results += [check_convergence(case) for case in sorted(folder.glob("*-convergence"))]
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
