"""PyTorch's times."""

from context import why_not_ok

TIMING_SHARE = 0.9


def time_baselines(check, section):
    """A product, since TF32 changes nothing else."""
    kernel = check.choose("matmul.6_vectorized")[0]
    command = check.whet, "baselines", kernel.problem, "--device", "gpu", "--json", *kernel.size_flag
    step = check.steps.run(*command, seconds=check.steps.left() * TIMING_SHARE)
    if step.status is None:
        section.notes.append("Time ran out. A second call took from the cache those that had been timed by then.")
        step = check.steps.run(*command, "--baseline-timeout", "0.1s")
    answer = step.json()
    section.data |= {"answer": answer, "log": step.stderr[-10000:]}
    if step.cut_short:
        section.missing.append("time ran out")
    elif "baselines" not in answer:
        section.failures.append(why_not_ok(step))
    elif not answer["pytorch"]:
        section.missing.append("PyTorch was not found")
    for each in answer.get("baselines", []):
        if each["us"] is None:
            section.missing.append(f"{each['name']}: {each['reason']}")
            continue
        if each["source"] != "measured" or each.get("timer", "cupti") != "cupti":
            section.failures.append(f"{each['name']} was not timed by CUPTI")
        interval = f"{each['low_us']:.1f} to {each['high_us']:.1f}" if "runs" in each else None
        section.rows.append({"baseline": each["title"], "measured us": each["us"], "95% interval": interval})
    if "baselines" in answer:
        section.summary = f"{len(section.rows)} of {len(answer['baselines'])} for {kernel.problem} have a time."
