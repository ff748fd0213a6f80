"""A client for Solvent: trains cost predictors, decides with them, and solves on its workers."""

from solvent.client import Client
from solvent.connection import BadInput, SolventError
from solvent.inputs import Arrays
from solvent.job import Job
from solvent.model import Decision, Decisions, Model
from solvent.options import JobOptions, SolveOptions
from solvent.program import Program
from solvent.solves import Solutions

__all__ = [
    "Arrays",
    "BadInput",
    "Client",
    "Decision",
    "Decisions",
    "Job",
    "JobOptions",
    "Model",
    "Program",
    "Solutions",
    "SolveOptions",
    "SolventError",
]
