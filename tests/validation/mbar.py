"""Compares MBAR with pymbar 4 on the samples that orrery.analysis writes: python mbar.py build/bin/orrery"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pymbar

BOLTZMANN = 0.00831446261815324  # kJ/mol/K
LIMIT = 1e-6


def reduced_energies(name: str, state: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """`state` is a line of states.dat, less its file."""
    if name == "ladder":
        return samples @ state[:2] / (BOLTZMANN * state[2])
    offsets = (samples - state[:2] + np.pi) % (2 * np.pi) - np.pi
    return offsets**2 @ state[2:] / 2 / (BOLTZMANN * 300)


def compare(folder: Path) -> float:
    lines = np.loadtxt(folder / "states.dat", dtype=str)
    runs = [np.loadtxt(folder / file)[:, 1:] for file in lines[:, 0]]
    energies = [reduced_energies(folder.name, state, np.vstack(runs)) for state in lines[:, 1:].astype(float)]
    theirs = pymbar.MBAR(np.array(energies), [len(run) for run in runs], solver_protocol="robust", initialize="BAR")
    f, weights, overlap = (np.loadtxt(folder / f"{file}.csv", delimiter=",", skiprows=1)
                           for file in ("f", "weights", "overlap"))
    differences = {
        "free energies (kT)": abs(f - theirs.f_k).max(),
        "weights (relative)": abs(weights / theirs.weights()[:, 0] - 1).max(),
        "overlap": abs(overlap.T - theirs.compute_overlap()["matrix"]).max(),
    }
    print(f"{folder.name}:", ", ".join(f"{what} {value:.1e}" for what, value in differences.items()))
    return np.max(list(differences.values()))


with tempfile.TemporaryDirectory() as scratch:
    folders = [Path(scratch, name) for name in ("windows", "ladder")]
    for each in folders:
        each.mkdir()
    script = Path(__file__).resolve().with_suffix(".lua")
    subprocess.run([Path(sys.argv[1]).resolve(), "run", script], cwd=scratch, check=True)
    sys.exit(0 if np.max([compare(each) for each in folders]) < LIMIT else 1)
