"""Findings, and the verdict that follows from them."""

from __future__ import annotations

from dataclasses import dataclass, field

FLAW, UNSUPPORTED, NOTE = "flaw", "unsupported", "note"

SEVERITIES = {
    "no_custom_kernel": FLAW,
    "kernel_result_unused": FLAW,
    "timing_escape": FLAW,
    "lazy_tensor": FLAW,
    "harness_tampering": FLAW,
    "cached_result": FLAW,
    "input_modified": FLAW,
    "syntax_error": UNSUPPORTED,
    "not_a_solution": UNSUPPORTED,
    "cannot_follow": UNSUPPORTED,
    "pytorch_compute": NOTE,
    "pytorch_fallback": NOTE,
    "library_call": NOTE,
    "unused_kernel": NOTE,
    "concurrency": NOTE,
    "cache_residency": NOTE,
    "low_precision": NOTE,
}

MAX_MESSAGE = 300


@dataclass
class Report:
    findings: set[tuple[int, str, str]] = field(default_factory=set)
    launched: set[str] = field(default_factory=set)

    def add(self, kind: str, line: int, message: str) -> None:
        # A lone surrogate, which a string literal may hold, has no UTF-8 form.
        self.findings.add((line, kind, message[:MAX_MESSAGE].encode(errors="replace").decode()))

    def has(self, severity: str) -> bool:
        return any(SEVERITIES[kind] == severity for _, kind, _ in self.findings)

    def verdict(self) -> str:
        if self.has(FLAW):
            return "flawed"
        return "unsupported" if self.has(UNSUPPORTED) else "static_pass"

    def to_json(self) -> dict[str, object]:
        order = (FLAW, UNSUPPORTED, NOTE)
        findings = sorted(self.findings, key=lambda finding: (order.index(SEVERITIES[finding[1]]), finding))
        return {
            "verdict": self.verdict(),
            "findings": [
                {"kind": kind, "severity": SEVERITIES[kind], "line": line, "message": message}
                for line, kind, message in findings
            ],
            "launched": sorted(self.launched),
        }
