"""The standings in words and tables, which the terminal and the page both show."""

from ridgecheck.bench.compare.standings import Runner, Standings
from ridgecheck.bench.ranking import format_factor, lead
from ridgecheck.bench.records import Record
from ridgecheck.bench.tables import Cell, Table, accusations, head_to_head, mark
from ridgecheck.bench.timing import format_seconds


def headlines(standings: Standings) -> list[Cell]:
    """Sum the comparison up: who is at fault, and where each of the others is ahead."""
    lines = accusations(standings.records)
    for record in standings.rivals:
        if record.verdict == "ok":
            lines.append(_standing(standings, record))
        elif not record.fault:
            lines.append(Cell(f"{record.name} is not ranked ({record.verdict}).", "bad"))
    return lines


def comparison(standings: Standings) -> Table:
    """The table that answers the question: the solvers that the user named, side by side."""
    table = head_to_head("Which is faster", standings.rivals, standings.heats)
    if len({record.objective for record in standings.rivals}) > 1:
        warning = "Their objectives differ, so they do not do quite the same work."
        objectives = [Cell(f"{one.name}:", "", one.objective) for one in standings.rivals]
        table.remarks.extend([Cell(warning), *objectives])
    else:
        table.remarks.append(Cell("Objective:", "", standings.rivals[0].objective))
    return table


def background(standings: Standings) -> list[Table]:
    tables = [_start_up(standings), _crossover(standings)]
    if standings.rivals != standings.references:
        routes = [
            Record(one.name.removeprefix("reference."), one.results) for one in standings.references
        ]
        tables.insert(0, head_to_head("The references", routes, standings.heats))
    return [table for table in tables if table.rows]


def _standing(standings: Standings, record: Runner) -> Cell:
    leads = {heat: ahead for heat in standings.heats if (ahead := lead(standings.rivals, heat))}
    wins = {heat: one for heat, one in leads.items() if one.winner is record and one.is_clear}
    factors = {heat: one.factor for heat, one in wins.items() if one.factor}
    level = sum(
        not one.is_clear and record in (one.winner, one.runner_up) for one in leads.values()
    )
    word = "faster" if len(standings.rivals) == 2 else "fastest"
    parts = []
    if factors:
        most = max(factors, key=factors.__getitem__)
        parts.append(
            f"{word} on {len(factors)} (by up to {format_factor(factors[most])}, at {most})"
        )
    if level:
        parts.append(f"level on {level}")
    if alone := len(wins) - len(factors):
        parts.append(f"the only one ranked on {alone}")
    if slower := sum(bool(record.ranked_timing(heat)) for heat in leads) - len(wins) - level:
        parts.append(f"slower on {slower}")
    detail = f"Of {len(standings.heats)} problems, it is {', '.join(parts)}."
    return Cell(f"{record.name} gave no wrong answer.", "good" if wins else "", detail)


def _start_up(standings: Standings) -> Table:
    rows = [
        [
            Cell(record.name),
            Cell(format_seconds(record.load_seconds)),
            Cell(format_seconds(record.first_call_seconds) if record.first_call_seconds else "-"),
            mark(record.verdict),
        ]
        for record in standings.records
    ]
    return Table(
        "Cold start", list(map(Cell, ["solver", "start", "first call", "verdict"])), rows, []
    )


def _crossover(standings: Standings) -> Table:
    rows = [[Cell(f"{n:,}"), Cell(str(crossing))] for n, crossing in standings.crossover.items()]
    header = [Cell("rows, n"), Cell("p/n (lowest to highest search)")]
    return Table("Where the dual overtakes the primal", header, rows, [])
