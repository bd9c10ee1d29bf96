"""What each section found, as Markdown and as JSON."""

import json
from dataclasses import asdict, dataclass, field

MOST_LISTED = 25
STAND_IN = (
    "**This report was made with the stand-in driver. It says nothing about a real GPU:** "
    "the stand-in runs kernels in the emulator, and makes up its times and counters."
)


@dataclass
class Section:
    name: str
    about: str
    started: bool = False
    seconds: float = 0
    budget: float = 0
    summary: str = ""
    failures: list = field(default_factory=list)
    missing: list = field(default_factory=list)
    notes: list = field(default_factory=list)
    rows: list = field(default_factory=list)  # of one table: each maps headings to cells
    data: dict = field(default_factory=dict)  # only in the JSON

    @property
    def result(self):
        if not self.started:
            return "not run"
        return "failed" if self.failures else "incomplete" if self.missing else "passed"

    def lacks_time_for(self, names):
        if names:
            self.missing.append(f"time ran out before {len(names)}: {', '.join(map(str, names))}")


@dataclass
class Report:
    sections: list
    facts: dict = field(default_factory=dict)

    @property
    def passed(self):
        return all(section.result == "passed" for section in self.sections)

    @property
    def stand_in(self):
        return "stand-in" in self.facts.get("GPU", "")

    def overview(self):
        rows = [
            {"section": each.name, "result": each.result, "seconds": f"{each.seconds:.0f} of {each.budget:.0f}"}
            | {"summary": each.summary}
            for each in self.sections
        ]
        heading = f"# GPU check: {'passed' if self.passed else 'not passed'}"
        facts = _list(f"{name}: {value}" for name, value in self.facts.items())
        return _join(heading, STAND_IN if self.stand_in else "", facts, _table(rows))

    def write(self, folder):
        sections = {each.name: {"result": each.result} | asdict(each) for each in self.sections}
        whole = {"passed": self.passed, "stand_in": self.stand_in, "facts": self.facts, "sections": sections}
        details = (_describe(each) for each in self.sections if each.started)
        _replace(folder / "report.json", json.dumps(whole, indent=1))
        _replace(folder / "report.md", _join(self.overview(), *details))


def _describe(section):
    return _join(
        f"## {section.name}: {section.result}",
        f"{section.about} {section.summary}",
        _list(f"**Failed:** {each}" for each in section.failures),
        _list(f"**Missing:** {each}" for each in section.missing),
        _list(section.notes),
        _table(section.rows),
    )


def _join(*blocks):
    return "\n\n".join(block.strip() for block in blocks if block)


def _list(items):
    items = list(items)
    rest = [f"and {len(items) - MOST_LISTED} more, in report.json"] if len(items) > MOST_LISTED else []
    return "\n".join(f"- {' '.join(item.split())}" for item in items[:MOST_LISTED] + rest)


def _cell(value):
    if isinstance(value, float):
        return f"{value:.5g}"
    return "" if value is None else " ".join(str(value).split()).replace("|", "\\|")


def _table(rows):
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    lines = [headings, ["---"] * len(headings), *([_cell(row.get(heading)) for heading in headings] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if rows else ""


def _replace(path, text):
    partial = path.with_name(f".{path.name}")
    partial.write_text(text + "\n", encoding="utf-8")
    partial.replace(path)
