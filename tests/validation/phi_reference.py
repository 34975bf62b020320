"""Writes the phi profile of alanine dipeptide in obc2 solvent, from OpenMM and pymbar 4.

    python phi_reference.py examples/umbrella/implicit.prmtop examples/umbrella/implicit.rst7 phi.csv

There is no cutoff, salt or surface term. Neighboring windows exchange their centres, which lets psi relax. Errors are
those of the difference from the lowest bin, by a jackknife over blocks of time.
"""

import argparse
import time

import numpy as np
import openmm
import pymbar
from openmm import app, unit

TEMPERATURE = 300  # K
KT = 0.00831446261815324 * TEMPERATURE  # kJ/mol
PHI_ATOMS = (4, 6, 8, 14)
CENTERS = np.linspace(-np.pi, np.pi, 24, endpoint=False)
STIFFNESS = 150  # kJ/mol/rad^2
TIMESTEP, STEPS_PER_SAMPLE = 0.004, 25  # ps
BINS, BLOCKS = 36, 10


def reduced_bias(phi: np.ndarray, center: np.ndarray) -> np.ndarray:
    return STIFFNESS / 2 / KT * ((phi - center + np.pi) % (2 * np.pi) - np.pi) ** 2


def make_contexts(topology: str, coordinates: str) -> list[openmm.Context]:
    """Pulls one copy around the circle, and leaves a context at each centre."""
    system = app.AmberPrmtopFile(topology).createSystem(
        implicitSolvent=app.OBC2, sasaMethod=None, constraints=app.HBonds, hydrogenMass=3.024 * unit.amu)
    bias = openmm.CustomTorsionForce(f"{STIFFNESS} / 2 * min(d, {2 * np.pi} - d)^2; d = abs(theta - center)")
    bias.addGlobalParameter("center", 0)
    bias.addTorsion(*PHI_ATOMS)
    system.addForce(bias)
    positions, contexts = app.AmberInpcrdFile(coordinates).positions, []
    for seed, center in enumerate(CENTERS, 1):
        integrator = openmm.LangevinMiddleIntegrator(TEMPERATURE, 1, TIMESTEP)
        integrator.setRandomNumberSeed(seed)
        context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("Reference"))
        context.setParameter("center", center)
        context.setPositions(positions)
        openmm.LocalEnergyMinimizer.minimize(context)
        context.setVelocitiesToTemperature(TEMPERATURE, seed)
        positions = context.getState(getPositions=True).getPositions()
        contexts.append(context)
    return contexts


def advance(context: openmm.Context) -> np.ndarray:
    context.getIntegrator().step(STEPS_PER_SAMPLE)
    return context.getState(getPositions=True).getPositions(asNumpy=True).value_in_unit(unit.nanometer)[list(PHI_ATOMS)]


def dihedrals(corners: np.ndarray) -> np.ndarray:
    first, axis, last = np.diff(corners, axis=1).transpose(1, 0, 2)
    near, far = np.cross(first, axis), np.cross(axis, last)
    return np.arctan2(np.linalg.norm(axis, axis=1) * (first * far).sum(1), (near * far).sum(1))


def sample(contexts: list[openmm.Context], seconds: float) -> np.ndarray:
    """Phi by window and time, without the first twentieth."""
    random = np.random.default_rng(1)
    rows: list[np.ndarray] = []
    while time.process_time() < seconds:
        phi = dihedrals(np.array([advance(context) for context in contexts]))
        rows.append(phi)
        for low in range(len(rows) % 2, len(CENTERS), 2):
            pair = [low, (low + 1) % len(CENTERS)]
            cost = (reduced_bias(phi[pair], CENTERS[pair[::-1]]) - reduced_bias(phi[pair], CENTERS[pair])).sum()
            if random.exponential() > cost:
                contexts[pair[0]], contexts[pair[1]] = contexts[pair[1]], contexts[pair[0]]
                for window in pair:
                    contexts[window].setParameter("center", CENTERS[window])
    return np.array(rows[len(rows) // 20:]).T


def profile(phi: np.ndarray) -> np.ndarray:
    energies = reduced_bias(phi.reshape(1, -1), CENTERS[:, None])
    counts = np.full(len(CENTERS), phi.shape[1])
    # A last state with no samples and no bias gives the weights.
    mbar = pymbar.MBAR(np.vstack([energies, np.zeros(phi.size)]), np.append(counts, 0))
    return -KT * np.log(np.histogram(phi.ravel(), BINS, (-np.pi, np.pi), weights=mbar.weights()[:, -1])[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("topology", "coordinates", "output"):
        parser.add_argument(name)
    parser.add_argument("--seconds", type=float, default=240, help="processor time for sampling")
    arguments = parser.parse_args()
    phi = sample(make_contexts(arguments.topology, arguments.coordinates), arguments.seconds)
    np.save(f"{arguments.output}.npy", phi)
    print(f"{phi.shape[1] * STEPS_PER_SAMPLE * TIMESTEP:.0f} ps in each of {len(CENTERS)} windows")
    whole = profile(phi)
    lowest = whole.argmin()
    blocks = np.array_split(np.arange(phi.shape[1]), BLOCKS)
    partial = np.array([profile(np.delete(phi, block, axis=1)) for block in blocks])
    errors = np.sqrt(BLOCKS - 1) * (partial - partial[:, [lowest]]).std(axis=0)
    middles = -np.pi + 2 * np.pi * (np.arange(BINS) + 0.5) / BINS
    np.savetxt(arguments.output, np.column_stack([middles, whole - whole[lowest], errors]), fmt="%.6f", delimiter=",",
               header="phi (rad),free energy (kJ/mol),error (kJ/mol)", comments="")


if __name__ == "__main__":
    main()
