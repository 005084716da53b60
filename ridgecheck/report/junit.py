"""The report as JUnit XML: one test case for each check."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ridgecheck.printable import plain
from ridgecheck.report import text
from ridgecheck.results import Results


def render(results: Results) -> str:
    name = plain(results.declaration.name)
    suite = Element("testsuite", name=f"ridgecheck {name}", time=f"{results.seconds:.3f}")
    properties = SubElement(suite, "properties")
    for key, value in (("grade", results.grade), ("seed", results.seed), ("cases", results.cases)):
        SubElement(properties, "property", name=key, value=str(value))

    def add(case: str, tag: str = "", message: str = "", detail: str = "") -> None:
        element = SubElement(suite, "testcase", classname=name, name=case)
        if tag:
            SubElement(element, tag, message=plain(message)).text = plain(detail)

    for check in results.checks:
        if check.status == "failed":
            add(check.name, "failure", check.reason, text.failure_of(check.name, results))
        elif check.status == "passed":
            add(check.name)
        else:
            add(check.name, "skipped", "known failure: " * (check.status == "known") + check.reason)
    if results.grade_fell:
        add("grade", "failure", "the grade is below the baseline's", "\n".join(results.notes))
    if results.verdict == "incomplete":
        add("whole run", "error", results.stopped)
    for attribute, tag in (
        ("tests", "testcase"),
        ("failures", "failure"),
        ("errors", "error"),
        ("skipped", "skipped"),
    ):
        suite.set(attribute, str(len(list(suite.iter(tag)))))
    root = Element("testsuites")
    root.append(suite)
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, encoding="unicode") + "\n"
