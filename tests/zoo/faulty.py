"""Every planted fault."""

from tests.zoo import faulty_excuses, faulty_fits, faulty_operations, practice

FAULTS = faulty_fits.FAULTS | faulty_operations.FAULTS | faulty_excuses.FAULTS | practice.FAULTS
