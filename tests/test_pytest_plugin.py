"""pytest as a front end, in a folder that is not ridgecheck's."""

import pytest

from tests.conftest import ROOT

QUICK = ("-m", "pytest", "-q", "--ridge-profile", "quick", "--ridge-only", "*_oracle")


@pytest.mark.slow
def test_a_candidate_is_checked_in_place_of_the_folders_own_tests(folder):
    right, wrong = folder.solver(), folder.solver("lam *= 1.001", "wrong.py")
    folder.write("test_unrelated.py", "raise RuntimeError('collected')")
    done = folder.python(
        *QUICK, "--candidate", right, "--candidate", wrong, "-n2", "--dist=loadgroup"
    )
    assert "2 failed, 2 passed" in done.stdout
    assert "FAILED ridgecheck::wrong.py:fit-fit.matches_oracle" in done.stdout
    assert "To reproduce" in done.stdout


def test_hypothesis_alone_finds_the_fault_and_mpmath_confirms_it(folder):
    folder.write("wrong.py", (ROOT / "examples" / "wrong.py").read_text())
    done = folder.python(*QUICK, "--candidate", "wrong.py:fit", "-m", "hypothesis")
    assert "1 failed, 1 deselected" in done.stdout
    assert "confirmed by mpmath" in done.stdout


@pytest.mark.slow
def test_declarations_and_baselines_apply(folder):
    words = (*QUICK, "--candidate", folder.solver("lam *= len(y) + (X.shape[1] == 1)"))
    words += ("--ridge-penalty", "mean", "--ridge-baseline", "known.json")
    assert "2 xfailed" in folder.python(*words, "--ridge-update-baseline").stdout
    folder.solver("lam *= len(y) + (X.shape[1] == 1) + (len(y) > 3)")
    assert "2 failed" in folder.python(*words).stdout


def test_a_target_that_cannot_be_loaded_gets_one_message(folder):
    done = folder.python(*QUICK, "--candidate", "absent.py:fit")
    assert done.returncode == 2
    assert "no file absent.py" in done.stdout + done.stderr


def test_an_unrelated_suite_pays_for_no_heavy_import(folder):
    folder.write(
        "test_unrelated.py",
        """
        import sys

        def test_imports():
            assert "ridgecheck.pytest_plugin" in sys.modules
            assert not {"numpy", "mpmath", "flint", "psutil"} & set(sys.modules)
        """,
    )
    assert folder.python("-m", "pytest").returncode == 0


def test_parametrize_with_checks_in_a_users_suite(folder):
    folder.solver()
    folder.write(
        "test_mine.py",
        """
        from ridgecheck.testing import parametrize_with_checks
        from mine import fit

        def mutating(X, y, lam):
            coef = fit(X, y, lam)
            y += 1
            return coef

        @parametrize_with_checks([fit, mutating], profile="quick")
        def test_ridge(candidate, check):
            check(candidate)
        """,
    )
    summary = folder.python("-m", "pytest", "-q", "-rfs").stdout
    assert "FAILED test_mine.py::test_ridge[mutating-fit.inputs_unchanged]" in summary
    assert "1 failed" in summary
    assert "needs sample_weight in supports" in summary
