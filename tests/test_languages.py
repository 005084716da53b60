"""Programs in other languages, over the line protocol."""

import re
import shlex
import sys

import numpy as np
import pytest

from ridgecheck.candidates.r_code import from_r
from tests.conftest import ROOT
from tests.libraries import require_r

pytestmark = pytest.mark.slow


def documented(language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs/languages.md").read_text(), re.S)[1]


def test_the_documented_program_passes_and_fails_once_broken(folder):
    command = shlex.join([sys.executable, "solver.py"])
    folder.write("solver.py", "print('starting', flush=True)\n" + documented("python"))
    assert folder.check("--exec", command)[0] == 0
    folder.write("solver.py", documented("python").replace("lam *", "1.000001 * lam *"))
    status, report = folder.check("--exec", command)
    assert status == 1
    assert (
        folder.run("replay", report["findings"][0]["case_file"], "--exec", command).returncode == 1
    )


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("raise SystemExit(3)", "status 3"),
        ("import time; time.sleep(600)", "no answer"),
        ("""print('{"error": "no room"}', flush=True); continue""", "no room"),
        ("""print('{"result": ["one"]}', flush=True); continue""", "not an array of numbers"),
    ],
)
def test_a_program_that_misbehaves_gets_a_finding(folder, action, message):
    program = documented("python").replace(
        "    else:\n", f"    elif len(request['y']) == 2:\n        {action}\n    else:\n"
    )
    folder.write("solver.py", program)
    command = shlex.join([sys.executable, "solver.py"])
    status, report = folder.check("--exec", command, "--timeout", 1, "--only", "r[ei]*")
    assert status == 1
    assert message in report["findings"][0]["message"]


def test_floats_reach_r_and_come_back_exactly(folder):
    require_r()
    script = folder.write("echo.R", "fit <- function(X, y, lam) y")
    rng = np.random.default_rng(0)
    values = rng.standard_normal(3000) * 10.0 ** rng.integers(-300, 300, 3000)
    echoed = from_r(script, "fit")(np.ones((1, 1)), values, 1.0)
    assert echoed.tolist() == values.tolist()


def test_the_documented_r_function_passes_and_fails_once_broken(folder):
    require_r()
    folder.write("ridge.R", documented("r"))
    status, report = folder.check("ridge.R:fit")
    assert (status, report["grade"]) == (0, "textbook")
    folder.write(
        "ridge.R", documented("r").replace("diag(lam, ncol(X))", "diag(rep(lam, ncol(X)))")
    )
    status, report = folder.check("ridge.R:fit")
    assert (status, report["findings"][0]["shape"][1]) == (1, 1)


def test_an_r_list_declares_operations_and_a_convention(folder):
    require_r()
    folder.write(
        "ridge.R",
        """
        fit <- function(X, y, lam) {
          cat("chatter")
          solve(crossprod(X) + diag(lam^2, ncol(X)), crossprod(X, y), tol = 0)
        }
        all <- list(
          fit = fit,
          path = function(X, y, lams) {
            fits <- lapply(lams, function(lam) fit(X, y, lam))
            if (!is.matrix(y)) return(t(do.call(cbind, fits)))
            aperm(array(unlist(fits), c(ncol(X), ncol(y), length(lams))), c(3, 1, 2))
          },
          cv = function(X, y, lam, folds) sapply(folds, function(rows) {
            y <- as.matrix(y)
            coef <- fit(X[-rows, , drop = FALSE], y[-rows, , drop = FALSE], lam)
            mean((y[rows, , drop = FALSE] - X[rows, , drop = FALSE] %*% coef)^2)
          }),
          penalty = "squared",
          supports = "multi_target"
        )
        """,
    )
    status, report = folder.check("ridge.R:all")
    assert status == 0, report["text"]
    assert report["coverage"]["capabilities"]["multi_target"] > 20


def test_an_r_file_that_cannot_be_loaded_says_why(folder):
    require_r()
    folder.write("ridge.R", "solve_it <- function(X, y, lam) y")
    done = folder.run("check", "ridge.R:fit")
    assert done.returncode == 2
    assert "'fit' not found" in done.stderr


def test_r_code_is_read_as_written_with_the_users_own_libraries(folder):
    require_r("Matrix")
    (folder.path / "library").mkdir()
    folder.write(".Renviron", f"R_LIBS_USER={folder.path / 'library'}\n")
    folder.write(
        "mine.R",
        """
        stopifnot(any(basename(.libPaths()) == "library" & startsWith(.libPaths(), getwd())))
        ridge <- function(lambda = 1, y, x.train) {
          if (nrow(x.train) < 3) stop("too few rows")
          Z <- sweep(x.train, 2, colMeans(x.train))
          b <- solve(crossprod(Z) + diag(lambda, ncol(Z)), crossprod(Z, y - mean(y)), tol = 0)
          level <- mean(y) - sum(colMeans(x.train) * b)
          list(call = match.call(), intercept = level, coefficients = Matrix::Matrix(b))
        }
        """,
    )
    status, report = folder.check("mine.R:ridge", "--only", "[mr]?t*", "--jobs", "1")
    assert (status, list(report["declines"])) == (0, ["too few rows"]), report["text"]
    assert "result['coefficients']" in report["called_as"]


def test_a_reply_with_a_null_result_keeps_its_error(folder):
    folder.write(
        "program.py",
        """
        import sys
        input()
        print('{"operations": ["fit"]}', flush=True)
        for line in sys.stdin:
            print('{"result": null, "error": "the matrix is haunted"}', flush=True)
        """,
    )
    _, report = folder.check("--exec", f"{sys.executable} program.py", "--only", "returns", "-x")
    assert "haunted" in report["findings"][0]["message"]
