"""Prints scripts/validate/stored.lua: energies and forces of the examples, from OpenMM's Reference platform."""

from pathlib import Path

import openmm
from openmm import app, unit

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
TERMS = {
    "HarmonicBondForce": "bond",
    "HarmonicAngleForce": "angle",
    "PeriodicTorsionForce": "torsion",
    "NonbondedForce": "vdw",
    "CustomGBForce": "solvation",
}


def new_context(system: openmm.System, positions: unit.Quantity) -> openmm.Context:
    context = openmm.Context(system, openmm.VerletIntegrator(0.001), openmm.Platform.getPlatformByName("Reference"))
    context.setPositions(positions)
    return context


def energy(context: openmm.Context, groups: set[int] | int = -1) -> float:
    return context.getState(getEnergy=True, groups=groups).getPotentialEnergy().value_in_unit(unit.kilojoule_per_mole)


def remove_charges(force: openmm.NonbondedForce) -> None:
    for atom in range(force.getNumParticles()):
        force.setParticleParameters(atom, 0, *force.getParticleParameters(atom)[1:])
    for pair in range(force.getNumExceptions()):
        first, second, _, sigma, epsilon = force.getExceptionParameters(pair)
        force.setExceptionParameters(pair, first, second, 0, sigma, epsilon)


def print_system(name: str, stem: str, stride: int, **settings: object) -> None:
    """Keeps the force on one atom in `stride`."""
    coordinates = app.AmberInpcrdFile(str(EXAMPLES / f"{stem}.rst7"))
    topology = app.AmberPrmtopFile(str(EXAMPLES / f"{stem}.prmtop"), periodicBoxVectors=coordinates.boxVectors)
    system = topology.createSystem(removeCMMotion=False, constraints=app.HBonds, **settings)
    for group, force in enumerate(system.getForces()):
        force.setForceGroup(group)
    (nonbonded,) = (force for force in system.getForces() if isinstance(force, openmm.NonbondedForce))
    nonbonded.setUseDispersionCorrection(False)
    context = new_context(system, coordinates.positions)
    forces = context.getState(getForces=True).getForces().value_in_unit(unit.kilojoule_per_mole / unit.nanometer)
    energies = {TERMS[type(force).__name__]: energy(context, {force.getForceGroup()}) for force in system.getForces()}
    remove_charges(nonbonded)
    vdw = energy(new_context(system, coordinates.positions), {nonbonded.getForceGroup()})
    energies.update(coulomb=energies["vdw"] - vdw, vdw=vdw)

    print(f"  {name} = {{\n    atoms = {len(forces)},\n    energies = {{")
    for term, value in sorted(energies.items()):
        print(f"      {term} = {value:.6f},")
    print("    },\n    forces = {")
    for atom in range(0, len(forces), stride):
        print(f"      [{atom + 1}] = {{ {', '.join(f'{part:.5f}' for part in forces[atom])} }},")
    print("    },\n  },")


print(f"-- stored.lua: from OpenMM {openmm.__version__}, by tests/validation/stored_results.py."
      " In kJ/mol and kJ/mol/nm.")
print("return {")
print_system("peptide", "peptide/peptide", 61, nonbondedMethod=app.PME, nonbondedCutoff=0.9, ewaldErrorTolerance=1e-7)
print_system("implicit", "implicit/chignolin", 11, implicitSolvent=app.GBn2, sasaMethod=None)
print("}")
