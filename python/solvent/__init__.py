"""A client for Solvent: trains cost predictors, decides with them, and solves on its workers."""

from solvent.answers import Evaluation, Plan
from solvent.client import Client
from solvent.decisions import Decision, Decisions, Explanation
from solvent.errors import BadInput, SolventError, SolventWarning
from solvent.inputs import Arrays
from solvent.job import Job
from solvent.model import Model
from solvent.modelling import as_program
from solvent.options import JobOptions, SolveOptions
from solvent.oracles.oracle import Oracle
from solvent.oracles.serving import serve
from solvent.program import Program
from solvent.results import scores
from solvent.scoring import Regret, regret, regret_scorer
from solvent.solves import Solutions

__all__ = [
    "Arrays",
    "BadInput",
    "Client",
    "Decision",
    "Decisions",
    "Evaluation",
    "Explanation",
    "Job",
    "JobOptions",
    "Model",
    "Oracle",
    "Plan",
    "Program",
    "Regret",
    "Solutions",
    "SolveOptions",
    "SolventError",
    "SolventWarning",
    "as_program",
    "regret",
    "regret_scorer",
    "scores",
    "serve",
]
