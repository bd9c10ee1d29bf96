"""The GPU's counters against the emulator's."""

from context import time_of, why_not_ok

# Uncoalesced stores, bank conflicts, neither, and tensor cores.
KERNELS = "transpose.1_naive", "transpose.2_shared_tile", "transpose.3_padded", "matmul_f16.ldmatrix_mma"
# How far apart the two may be. The other counters depend on timing, which the emulator only estimates.
TOLERANCES = {"sectors_per_load": 0.1, "sectors_per_store": 0.1, "dram_bytes": 0.3, "bank_conflicts": 0.3}
# Nothing less is judged. A GPU's counts hold some noise, and that of DRAM bytes can be off by the size of L2.
LEAST = {"dram_bytes": 250e6}


def counters_of(step, source):
    found = {kernel["name"]: kernel.get("counters", {}) for kernel in step.json().get("kernels", [])}
    return {name: counters for name, counters in found.items() if counters.get("source") == source}


def compare(section, title, measured, emulated):
    """Gives how many counters it judged."""
    row, judged = {"kernel": title}, 0
    for name, value in measured.items():
        if name in ("source", "stalls"):
            continue
        row[name] = f"{value:.4g} ({emulated[name]:.4g})" if name in emulated else f"{value:.4g}"
        if name in TOLERANCES and emulated.get(name, 0) > LEAST.get(name, 0):
            judged += 1
            if abs(value - emulated[name]) > TOLERANCES[name] * max(value, emulated[name]):
                section.failures.append(f"{title}: {name} is {value:.4g}, and {emulated[name]:.4g} in the emulator")
    stalls = measured.get("stalls", {})
    section.rows.append(row | {"longest stall": max(stalls, key=stalls.get, default=None)})
    return judged


def compare_counters(check, section):
    """Only the full tier reads the GPU's counters, so the quick tier's verdict holds the emulator's."""
    judged, late = 0, []
    for kernel in check.choose(*KERNELS):
        quick, full = check.measure(kernel), check.evaluate(kernel, "--device", "gpu", tier=("--baselines", "none"))
        emulated, measured = counters_of(quick, "emulated"), counters_of(full, "measured")
        section.data[kernel.name] = {"emulated": emulated, "full": full.json()}
        if full.cut_short:
            late.append(kernel)
        elif not time_of(full):
            section.failures.append(f"{kernel}: {why_not_ok(full)}")
        elif not measured:
            section.missing.append(f"{kernel}: {full.json().get('counters_note') or 'the GPU gave no counters'}")
            break
        elif not emulated:
            section.missing.append(f"{kernel}: the emulator gave no counters")
        for name, counters in measured.items():
            judged += compare(section, f"{kernel}, `{name}`", counters, emulated.get(name, {}))
    section.lacks_time_for(late)
    if section.rows:
        section.summary = f"{judged} counters of {len(section.rows)} kernels were judged against the emulator's."
