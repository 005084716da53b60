"""In a checkout: run the asv benchmarks, publish them and serve the dashboard."""

import argparse
from contextlib import ExitStack, suppress
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "targets", nargs="*", metavar="TARGET", help="a solver to time beside the references"
    )
    parser.add_argument(
        "--quick", action="store_true", help="take fewer samples, and skip the slowest cells"
    )
    parser.add_argument("--only", metavar="REGEX", help="run only the benchmarks that match")
    parser.add_argument(
        "--no-run", action="store_true", help="show the results that asv has saved already"
    )
    parser.add_argument(
        "--forget",
        action="append",
        default=[],
        metavar="SOLVER",
        help="delete the saved results of one of your solvers, named as on the pages",
    )
    parser.add_argument("--no-serve", action="store_true", help="write the pages and stop")
    parser.add_argument(
        "--output", type=Path, metavar="DIR", help="where the pages go (default: .asv/dashboard)"
    )
    parser.add_argument(
        "--port", type=int, default=0, metavar="N", help="the port on 127.0.0.1 (default: any)"
    )


def run(arguments: argparse.Namespace) -> int:
    from ridgecheck.bench.dashboard import running, site
    from ridgecheck.bench.dashboard.checkout import Checkout
    from ridgecheck.bench.dashboard.measurements import latest_run
    from ridgecheck.bench.dashboard.server import address, open_server
    from ridgecheck.bench.dashboard.solvers import records, unexplained_failures
    from ridgecheck.bench.dashboard.store import forget
    from ridgecheck.bench.settings import asv_name
    from ridgecheck.bench.tables import accusations
    from ridgecheck.errors import UsageError
    from ridgecheck.printable import plain

    if arguments.no_run and (arguments.targets or arguments.quick or arguments.only):
        raise UsageError("--no-run measures nothing, so it takes no TARGET, --quick or --only.")
    checkout = Checkout.around(Path.cwd())
    folder = (arguments.output or checkout.workspace / "dashboard").resolve()
    with ExitStack() as stack:
        # Whatever can be refused is refused before the minutes of measuring.
        server = None
        if not arguments.no_serve:
            server = stack.enter_context(open_server(folder, arguments.port))
        targets = [running.admit(checkout, target) for target in arguments.targets]
        site.claim(folder)
        for solver in arguments.forget:
            forget(solver, [checkout.results, checkout.uncommitted])

        if not arguments.no_run:
            print(f"Running the benchmarks. asv's output is in {checkout.log}", flush=True)
            running.measure(checkout, targets, quick=arguments.quick, only=arguments.only)
        results = latest_run(checkout.results_to_show(), checkout.head())
        for note in site.build(checkout, results, folder, measure=not arguments.no_run):
            print(note)
        solvers = records(results)
        for line in accusations(solvers):
            print(plain(f"{line.text} {line.detail}"))
        if failures := unexplained_failures(results):
            print(
                f"Failed benchmarks: {len(failures)}, such as {failures[0]}. The page lists them."
            )
        print(f"Wrote {folder / 'index.html'}")

        if server:
            print(f"Serving {address(server)} until Ctrl-C", flush=True)
            with suppress(KeyboardInterrupt):
                server.serve_forever()
    # A solver that only an earlier run named stays marked, but does not fail this run.
    judged = set(map(asv_name, targets))
    faulty = [one for one in solvers if one.fault and (arguments.no_run or one.name in judged)]
    return 1 if failures or faulty else 0
