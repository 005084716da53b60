"""The page, which is refused if its words and the results disagree."""

from collections.abc import Sequence
from textwrap import fill

from tests.proof.scoreboard.causes import CAUSES, MINOR, Cause
from tests.proof.scoreboard.judging import Row, is_confirmed
from tests.proof.scoreboard.reproducing import with_output
from tests.proof.scoreboard.sentences import SENTENCES

INTRODUCTION = """# Scoreboard

What `ridgecheck check NAME` says of each built-in library, under the {profile} profile and seed 0.
`python -m tests.proof.scoreboard > docs/scoreboard.md` writes this page. One wrong answer fails a
row, however rare its input, so read the sentence. [Verdicts](verdicts.md) explains the grades.

| Candidate | Version | Problems | Verdict | In short |
|---|---|---|---|---|"""
FINDINGS = """
Each finding is confirmed by calling the library again: it must raise, or be off from mpmath's
answer by over 100 times what rounding the input can explain. Below is one reproduction for each
cause. The comments are what its lines gave when this page was written.
<!-- fmt:off -->"""


class Unpublishable(Exception):
    pass


def render(rows: Sequence[Row], profile: str) -> str:
    for row in rows:
        require_explained(row)
    names = {row.name for row in rows}
    sections = [_section(cause) for cause in CAUSES if names & set(cause.explains)]
    table = [_table_row(row, profile) for row in rows]
    return "\n".join([INTRODUCTION.format(profile=profile), *table, FINDINGS, *sections])


def require_explained(row: Row) -> None:
    if row.name not in SENTENCES.get(row.verdict, ()):
        raise Unpublishable(f"No sentence is written for this verdict:\n{row.report}")
    tests = [cause.explains[row.name] for cause in CAUSES if row.name in cause.explains]
    for finding in row.findings:
        if not any(test(finding) for test in (*tests, *MINOR.get(row.name, ()))):
            raise Unpublishable(f"No known cause explains {finding.check}:\n{row.report}")
        if not is_confirmed(row, finding):
            raise Unpublishable(f"{finding.check} is not confirmed:\n{row.report}")


def _table_row(row: Row, profile: str) -> str:
    cases = f"{row.cases:,}" + f" ({row.profile} profile)" * (row.profile != profile)
    verdict = f"passed, {row.grade}" if row.verdict == "passed" else "**failed**"
    sentence = SENTENCES[row.verdict][row.name]
    return f"| `{row.name}` | {row.release} | {cases} | {verdict} | {sentence} |"


def _section(cause: Cause) -> str:
    text = cause.text + f" Known [upstream]({cause.upstream})." * bool(cause.upstream)
    paragraph = fill(text, 100, break_long_words=False, break_on_hyphens=False)
    code = [f"```{cause.language}", *with_output(cause.code, cause.language), "```"]
    return "\n".join(["", f"## {cause.title}", paragraph, *code])
