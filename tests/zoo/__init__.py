"""Correct and faulty solvers with known verdicts, by which the harness is itself judged."""
