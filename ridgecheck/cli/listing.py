"""List the checks with their laws, and the built-in candidates."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--markdown", action="store_true", help="the checks alone, as a table")


def run(arguments: argparse.Namespace) -> int:
    from ridgecheck.candidates.builtin import BUILT_IN
    from ridgecheck.operations import LAWS, OPERATIONS
    from ridgecheck.report.text import table

    checks = LAWS.values()
    claims = [check.claim for check in checks]
    everywhere = {claim for claim in claims if claims.count(claim) > len(OPERATIONS) / 2}
    shared = {f"*.{check.claim}": check.statement for check in checks if check.claim in everywhere}
    laws = shared | {
        check.name: check.statement for check in checks if f"*.{check.claim}" not in shared
    }
    if arguments.markdown:
        print("| Check | Law |\n|---|---|")
        for name, law in laws.items():
            print(f"| `{name}` |", law.replace("|", r"\|"), "|")
        return 0
    operations = ", ".join(OPERATIONS)
    print(f"Checks (* is any operation: {operations})\n{table(list(laws.items()))}\n")
    built_in = [(name, each.description) for name, each in BUILT_IN.items()]
    print(f"Built-in candidates\n{table(built_in)}")
    return 0
